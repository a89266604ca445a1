%YAML 1.1
---
base: &base {a: 0644, b: [no, 0x1f, 1_000.5e3, ~]}
merged:
  <<: [*base]
  ? 1
  : !!binary YQ==
text: |+
  one
folded: >-
  two
quoted: ['it''s', "\u00e9\n", !!int "3"]  # A comment.
...
---
- last
