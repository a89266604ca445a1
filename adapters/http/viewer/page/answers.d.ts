// What the server answers. A time that is a number counts microseconds since 1970; one that is text is in RFC 3339.

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Mark = "other" | "message" | "look" | "write" | "decision" | "deletion" | "edit" | "failure";
type Role = "source" | "self" | "child" | "user" | "recent";

interface Span {
  from: number;
  to: number;
}
interface Lane {
  object: string;
  role: Role;
}
interface Row {
  seq: number;
  time: number;
  type: string;
  object: string;
  mark: Mark;
  text: string;
}
interface Change {
  path: string;
  before: Json;
  after: Json;
}

interface Source extends Span {
  name: string;
  capture: boolean;
  cutShort: string;
  sensitive: boolean;
  records: number;
  first: number;
  last: number;
  density: number[];
}

interface Overview extends Span {
  lanes: Lane[];
  truncated: boolean;
  failures: Row[];
  edits: Row[];
}
interface Family extends Span {
  lanes: Lane[];
  truncated: boolean;
  object: string;
  owner: string;
}

type Crowd = [time: number, seq: number, mark: Mark, count: number];
interface Marks {
  lanes: Record<string, Crowd[]>;
  partial: boolean;
}
interface Rows {
  rows: Row[];
  older: boolean;
  newer: boolean;
}
interface Found {
  objects: string[];
  moreObjects: number;
  records: Row[];
  moment?: Row;
  since: number;
}

interface Step {
  kind: "change" | "message" | "decision" | "write" | "probe" | "timer" | "process" | "state";
  seq: number;
  time: string;
  text: string;
  object?: string;
  changes?: Change[];
  outcome?: string;
  failed?: boolean;
  withheld?: boolean;
  repeats?: number;
  mark?: Mark;
}

interface Standing {
  state?: string;
  reason?: string;
  since?: string;
  waiting?: boolean;
  waitsFor?: string[];
}

interface Explanation {
  object: string;
  event?: number;
  headline: string;
  cause?: string;
  chain: Step[];
  afterwards: Step[];
  gap?: string;
  standing?: Standing;
}

interface Detail {
  row: Row;
  record: { body?: { made?: { reason?: string } } };
  explanation: Explanation;
  changes: Change[];
  effects: Step[];
  followers: Row[];
  moreFollowers: number;
}

interface Knowledge {
  objects: { object: string; manifest?: Json }[];
  messages: { from: string; value?: Json }[];
  outcomes: { outcome?: Json }[];
  users?: Json;
  settings?: Json;
  notes?: Json;
}

interface Snapshot {
  object: string;
  owner?: string;
  at: number;
  time: string;
  exists: boolean;
  censored?: boolean;
  seq?: number;
  manifest?: Json;
  decision?: { seq: number; time: string; reason?: string };
  knew?: Knowledge;
  deltas: { subject: string; what: string; changes: Change[] }[];
}
