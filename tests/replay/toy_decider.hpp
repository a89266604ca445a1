// A decider that needs no cluster, and a journal of its decisions.
#pragma once

#include "actors/common/plan.hpp"
#include "actors/engine/step.hpp"
#include "replay/verify.hpp"
#include "tests/store/toy_journal.hpp"

namespace reckon {

using Decider = void (*)(const View&, Plan&);

inline void greet(const View& view, Plan& plan) {
  plan.because(view.setting("greeting").string());
  plan.answer(view.object()["spec"]);
}

// Knows the one kind Toy.
inline FindKind toy_kinds(Decider decide = greet) {
  static const Source toys{.id = "toys"};
  return [kind = ActorKind{.name = "Toy", .subject = &toys, .decide = decide}](std::string_view name) {
    return name == kind.name ? &kind : nullptr;
  };
}

inline Fact append_start(Journal& journal) {
  return append(journal, {.type = RecordType::start, .body = parse_json(R"({"settings": {"greeting": "hello"}})")});
}

inline Fact append_toy(Journal& journal, const Key& key, const Json& spec) {
  return append(
      journal,
      {.type = RecordType::observation, .object = key, .topic = "toys", .body = Json::object({{"spec", spec}})});
}

inline Record decide_toy(const Fact& start, const Fact& subject, Instant now = toy_epoch) {
  const View view{.key = subject->object, .now = now, .start = start, .subject = subject};
  const FindKind kinds = toy_kinds();
  return {.time = now,
          .type = RecordType::decision,
          .object = view.key,
          .causes = {subject->seq},
          .body = Json::object({{"saw", encode_saw(view)}, {"made", encode_made(step(*kinds("Toy"), view))}})};
}

// A start, and then an observation and a decision for each of Toy/team/a and Toy/b.
inline void write_toy_story(const ToyDirectory& directory) {
  Journal journal = directory.open();
  const Fact start = append_start(journal);
  for (const char* name : {"Toy/team/a", "Toy/b"}) {
    append(journal, decide_toy(start, append_toy(journal, Key(name), Json::array({1, 2}))));
  }
}

}  // namespace reckon
