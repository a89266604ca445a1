// The real engine plays one Workspace. The others are copies of its start under other names, each decided anew so that
// the whole journal replays. That takes a fraction of the time that playing them all would.
#include "tests/bench/journals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "actors/engine/step.hpp"
#include "actors/systems.hpp"
#include "actors/workspace/system.hpp"
#include "store/journal.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon::bench {
namespace {

constexpr int users_per_team = 50;
constexpr int users_per_count = 16;  // The kind gathers its tally.
constexpr std::size_t batch_records = 256;
constexpr Duration between_records = 20ms;

struct Story {
  std::vector<Fact> setting, start, restart;
};

Story play_story() {
  const Key kind("WorkspaceKind/lab");
  EngineRig rig({&workspaces_system()});
  std::size_t taken = 0;
  const auto take = [&] {
    rig.run(10s);
    const std::vector<Fact>& all = rig.journal.records;
    return std::vector(all.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken, all.size())), all.end());
  };
  const auto start_pod = [&] {
    rig.run(1s);
    const Key pod =
        samples::start_pod(rig.cluster, rig.cluster.only("StatefulSet"), parse_json(R"({"phase": "Pending"})"));
    rig.run(1s);
    rig.cluster.patch(pod, Json::object({{"status", samples::ready_pod_status()}}));
    return take();
  };
  rig.cluster.put(kind, samples::kind());
  rig.start();
  Story story{.setting = take()};
  rig.cluster.put(Key(queried_object), samples::workspace());
  story.start = start_pod();
  rig.cluster.patch(kind, parse_json(R"({"spec": {"podTemplate": {"extraEnv": [{"name": "MODE", "value": "new"}]}}})"));
  story.restart = start_pod();
  return story;
}

// The names keep their lengths, so packed values stay whole.
std::string renamed(std::string_view bytes, int user) {
  std::string text(bytes);
  const auto replace = [&](std::string_view from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  };
  replace("user-00000", fmt::format("user-{:05}", user % 100'000));
  replace("team-000", fmt::format("team-{:03}", user / users_per_team % 1000));
  return text;
}

class Copier {
 public:
  using Copies = std::map<Seq, Fact>;  // By the position of the original.

  explicit Copier(const std::string& path) : journal_(Journal::open(DataDirectory::open(path), {.cluster = "bench"})) {}

  std::uint64_t size() const { return number(journal_.last()) + batch_.records.size(); }

  void copy(const Record& original, int user, Copies& copies) {
    Record record = decode_record(Json::from_bytes(renamed(encode(original).bytes(), user)));
    record.seq = Seq{size() + 1};
    record.time = from_unix_micros(1'700'000'000'000'000) + between_records * static_cast<std::int64_t>(size());
    for (Seq& cause : record.causes) cause = copies.at(cause)->seq;
    std::sort(record.causes.begin(), record.causes.end());
    if (const Json answer = record.note["answer"])
      record.note = record.note.with("answer", number(copies.at(static_cast<Seq>(answer.integer()))->seq));
    if (record.type == RecordType::decision) record.body = decide(record, copies);
    const Fact& fact = batch_.records.emplace_back(std::make_shared<const Record>(std::move(record)));
    if (fact->type == RecordType::observation)
      batch_.checkpoint[fmt::format("object {} {}", fact->topic, fact->object.text())] = encode(*fact);
    copies[original.seq] = fact;
    if (batch_.records.size() == batch_records) commit();
  }

  void commit() {
    if (const auto failure = journal_.commit(std::exchange(batch_, {}), false)) throw std::runtime_error(*failure);
  }

 private:
  Json decide(const Record& decision, const Copies& copies) {
    const View view = restore_view(decision, [&](Seq seq) { return batch_.references.emplace_back(copies.at(seq)); });
    const Decision made = step(*find_actor_kind(decision.object.kind()), view);
    return Json::object({{"saw", encode_saw(view)}, {"made", encode_made(made)}});
  }

  Journal journal_;
  Batch batch_;
};

}  // namespace

void write_journal(const std::string& path, std::uint64_t records) {
  const Story story = play_story();
  Copier copier(path);
  Copier::Copies queried;
  for (const auto* part : {&story.setting, &story.start}) {
    for (const Fact& record : *part) copier.copy(*record, 0, queried);
  }
  Copier::Copies others = queried;
  int user = 0;
  const auto fill = [&](std::uint64_t until, bool with_kind) {
    while (copier.size() < until) {
      const bool counts = ++user % users_per_count == 0 && with_kind;
      for (const Fact& record : story.start) {
        if (counts || !record->object.ns().empty()) copier.copy(*record, user, others);
      }
    }
  };
  fill(records / 10 * 9, true);
  for (const Fact& record : story.restart) copier.copy(*record, 0, queried);
  fill(records, false);
  copier.commit();
}

}  // namespace reckon::bench
