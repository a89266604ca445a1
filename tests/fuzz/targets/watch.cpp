// A watch's bytes, as a reflector reads them: into lines, and each line into an event. Also as a list and as an error.
#include "adapters/kube/line_splitter.hpp"
#include "adapters/kube/salvage.hpp"
#include "events/intake.hpp"
#include "events/object.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

struct Lines {
  std::vector<std::string> whole;
  bool within_limit = true;

  bool operator==(const Lines&) const = default;
};

Lines lines_of(const std::vector<std::string_view>& chunks, std::size_t limit) {
  LineSplitter splitter(limit);
  Lines lines;
  for (const std::string_view chunk : chunks) {
    lines.within_limit = splitter.feed(chunk, [&](std::string_view line) {
      lines.whole.emplace_back(line);
      return true;
    });
    if (!lines.within_limit) break;
  }
  return lines;
}

void check_framing(std::string_view stream, std::size_t limit) {
  Lines expected;
  for (std::string_view rest = stream; expected.within_limit;) {
    const std::size_t end = rest.find('\n');
    expected.within_limit = rest.substr(0, end).size() <= limit;
    if (end == std::string_view::npos) break;
    if (end > 0 && expected.within_limit) expected.whole.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  require(lines_of({stream}, limit) == expected && lines_of(pieces_of(stream, 64), limit) == expected,
          "a stream has the same lines however it is split");
}

const Source secrets{.id = "secrets", .resource = {"v1", "Secret", "secrets"}, .label = "mine", .shape = true};
const Source pods{.id = "pods",
                  .resource = {"v1", "Pod", "pods"},
                  .label = "app=lab",
                  .shape = parse_json(R"({"metadata": {"annotations": true}, "spec": {"*": true, "big": false}})"),
                  .children = true};

void check_sighting(const Sighting& sighting, const Source& source) {
  const Json& body = sighting.body;
  require(!object_name(body).empty() && sighting.key.kind() == source.resource.kind, "an object has a name and a kind");
  require(!body.get("metadata.resourceVersion") && !body["kind"], "a body has no version and no kind");
  require(Json::from_bytes(body.bytes()) == body, "a body can be journaled");
  require(!annotation(body, "kubectl.kubernetes.io/last-applied-configuration"), "kubectl's copy is dropped");
  if (&source == &pods) return require(!body["status"] && !body.get("spec.big"), "what the shape drops is gone");
  require(!body["stringData"] && (!body["data"] || body["data"].is_object()), "a Secret has only digests");
  for (const auto& [key, digest] : body["data"].members()) {
    require(digest.str().size() == 64 && digest.str().find_first_not_of("0123456789abcdef") == std::string_view::npos,
            "a Secret's value is replaced by its digest");
  }
}

void check_status(const Status& status, const Source& source) {
  require(&source == &secrets ? status.message.starts_with("a request about a Secret")
                              : status.message.size() <= Intake::max_message_bytes,
          "an error's message is short, and quotes no Secret");
}

void check_line(std::string_view line, const Intake& intake, const Source& source) {
  const auto event = unless_refused<JsonError>(
      [&] { return read_or_salvage(line, [&](std::string_view text) { return intake.event(text); }); });
  if (!event || event->type == "BOOKMARK") return;
  if (event->type == "ERROR") return check_status(event->status, source);
  check_sighting(event->sighting, source);
  const auto whole = unless_refused<JsonError>([&] { return parse_json(line); });
  if (!whole) return;
  const Sighting read = intake.object((*whole)["object"].dump());
  require(read.body == event->sighting.body && read.key == event->sighting.key &&
              read.version == event->sighting.version && read.selected == event->sighting.selected,
          "an object is the same in an event as when it is read");
}

template <const Source& source>
void check_intake(std::string_view input, const Lines& lines) {
  static const Intake intake(source, "key");
  for (const std::string& line : lines.whole) check_line(line, intake, source);
  if (const auto page = unless_refused<JsonError>([&] { return intake.page(input); })) {
    for (const Sighting& item : page->items) check_sighting(item, source);
  }
  check_status(intake.status(500, input), source);
}

void check(std::string_view input) {
  check_framing(input, LineSplitter::default_max_line_bytes);
  check_framing(input, 100);
  const Lines lines = lines_of(pieces_of(input, 512), LineSplitter::default_max_line_bytes);
  check_intake<secrets>(input, lines);
  check_intake<pods>(input, lines);
}

const Target target("watch", check);

}  // namespace
}  // namespace reckon::fuzz
