#include "replay/fact_cache.hpp"
#include "tests/replay/toy_decider.hpp"
#include "tests/support/catch.hpp"

namespace reckon {

TEST_CASE("the same decider replays identically, for all objects or for one") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const JournalReader journal = JournalReader::open(directory.path());
  const ReplayVerdict all = verify(journal, toy_kinds());
  CHECK(std::vector{all.records, all.decisions, all.diverged} == std::vector<std::uint64_t>{5, 2, 0});
  CHECK_FALSE(all.first);
  const ReplayVerdict one = verify(journal, toy_kinds(), Key("Toy/b"));
  CHECK(std::vector{one.records, one.decisions, one.diverged} == std::vector<std::uint64_t>{2, 1, 0});
}

TEST_CASE("replay notices a changed decision, and names the field") {
  struct Change {
    const char* answer;
    const char* field;
    Json recorded;
    Json replayed;
  };
  const Change change = GENERATE(Change{"[1, 3]", "/1", 2, 3}, Change{"[1]", "/1", 2, nullptr},
                                 Change{"[1, 2, 5]", "/2", nullptr, 5}, Change{"false", "", "[1, 2]"_json, false});
  static Json changed_answer;
  changed_answer = parse_json(change.answer);
  const ToyDirectory directory;
  write_toy_story(directory);
  const ReplayVerdict verdict =
      verify(JournalReader::open(directory.path()), toy_kinds([](const View& view, Plan& plan) {
               greet(view, plan);
               plan.answer(changed_answer);
             }));
  REQUIRE(verdict.diverged == 2);
  const Difference first = verdict.first.value_or(Difference());
  REQUIRE(first.decision);
  CHECK(first.decision->seq == Seq{3});
  CHECK(first.field == std::string("/messages/from:Toy~1team~1a") + change.field);
  CHECK(first.recorded == change.recorded);
  CHECK(first.replayed == change.replayed);
}

TEST_CASE("a decision of an unknown kind diverges, saying so") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const ReplayVerdict verdict = verify(JournalReader::open(directory.path()), [](std::string_view) { return nullptr; });
  CHECK(verdict.diverged == 2);
  CHECK_THAT(verdict.first.value_or(Difference()).problem, Contains("no decider for the kind Toy"));
}

TEST_CASE("a retained decision replays after the records that it saw have expired") {
  const ToyDirectory directory;
  Journal journal = directory.open({.cluster = "toy", .retain_for = 8h});
  const Fact start = append_start(journal);
  const Fact toy = append_toy(journal, Key("Toy/b"), 1);
  journal.expire(toy_epoch + 9h);
  const Record decision = decide_toy(start, toy, toy_epoch + 9h);

  SECTION("since its batch named them") {
    append(journal, decision, {start, toy});
    const ReplayVerdict verdict = verify(JournalReader::open(directory.path()), toy_kinds());
    CHECK(std::vector{verdict.records, verdict.decisions, verdict.diverged} == std::vector<std::uint64_t>{1, 1, 0});
  }
  SECTION("and one that is missing makes the journal unreadable") {
    append(journal, decision, {start});
    CHECK_THROWS_WITH(verify(JournalReader::open(directory.path()), toy_kinds()),
                      Contains("decision 3 saw record 2, which is missing"));
  }
}

TEST_CASE("the cache of facts lets go of what has not been used lately") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const JournalReader journal = JournalReader::open(directory.path());
  FactCache facts(journal, 1);
  const std::weak_ptr<const Record> first = facts.get(Seq{1});
  facts.get(Seq{2});
  CHECK(facts.get(Seq{1}) == first.lock());
  facts.get(Seq{3});
  facts.get(Seq{4});
  CHECK(first.expired());
  CHECK(facts.get(Seq{1})->type == RecordType::start);
  CHECK(facts.get(Seq{6}) == nullptr);
}

}  // namespace reckon
