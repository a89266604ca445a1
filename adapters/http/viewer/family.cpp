#include "adapters/http/viewer/family.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "actors/common/decision.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"
#include "replay/transition.hpp"

namespace reckon::viewer {
namespace {

constexpr int most_records = 2000;
constexpr int most_messages_followed = 8;

// Goes through an owner's records, newest first, so that a full role holds the most recent relatives.
class Gatherer {
 public:
  Gatherer(const History& history, Family& family) : history_(history), family_(family) {}

  void add(const Key& object, std::string_view role) {
    if (object.empty() || known_.contains(object)) return;
    const auto has_role = [&](const Family::Lane& lane) { return lane.role == role; };
    if (std::count_if(family_.lanes.begin(), family_.lanes.end(), has_role) == Family::most_in_a_role) {
      family_.truncated = true;
      return;
    }
    known_.insert(object);
    family_.lanes.push_back({object, role});
  }

  void visit(const Record& record) {
    if (record.type == RecordType::decision) add_seen_by(record);
    if (record.type == RecordType::outcome && is_write(record.body)) add(Key(record.body["target"].str()), "child");
    const bool is_answer = record.type == RecordType::message && record.topic.starts_with(answer_prefix);
    if (!is_answer || ++messages_ > most_messages_followed) return;
    for (const Fact& decision : history_.decisions_after(record)) add(decision->object, "user");
  }

 private:
  void add_seen_by(const Record& decision) {
    const Fact subject = history_.get(seq_in(decision.body.get("saw.subject")));
    for (const Json& seq : decision.body.get("saw.facts").items()) {
      const Fact fact = seen_.insert(seq_in(seq)).second ? history_.get(seq_in(seq)) : nullptr;
      if (fact) add(fact->object, subject && is_child(*fact, *subject) ? "child" : "source");
    }
  }

  const History& history_;
  Family& family_;
  std::set<Key> known_;
  std::unordered_set<Seq> seen_;
  int messages_ = 0;
};

// Causes are above their effects: a workload is followed by its pods, and they by their Events.
auto place_of(const Family::Lane& lane) {
  const Key& object = lane.object;
  return std::tuple(lane.role != "source", lane.role != "self", lane.role != "child", object.kind() == "Event",
                    is_pod(object), is_workload(object), std::string_view(object.text()));
}

}  // namespace

std::vector<Key> Family::objects() const {
  std::vector<Key> keys;
  keys.reserve(lanes.size());
  for (const Lane& lane : lanes) keys.push_back(lane.object);
  return keys;
}

Family family_of(const History& history, const Key& object) {
  Family family{.object = object, .owner = owner_of(history, object)};
  if (family.owner.empty()) family.owner = object;
  Gatherer gatherer(history, family);
  gatherer.add(family.owner, "self");
  gatherer.add(object, "child");
  int visited = 0;
  history.scan_back(family.owner, [&](const Fact& record) {
    family.to = std::max(family.to, record->time);
    gatherer.visit(*record);
    return ++visited < most_records;
  });
  history.scan(family.owner, [&](const Fact& first) {
    family.from = first->time;
    return false;
  });
  std::sort(family.lanes.begin(), family.lanes.end(),
            [](const Family::Lane& a, const Family::Lane& b) { return place_of(a) < place_of(b); });
  return family;
}

Json to_json(const Family& family) {
  Items lanes;
  lanes.reserve(family.lanes.size());
  for (const Family::Lane& lane : family.lanes)
    lanes.push_back(Json::object({{"object", lane.object.text()}, {"role", lane.role}}));
  return Json::object({{"object", family.object.text()},
                       {"owner", family.owner.text()},
                       {"lanes", lanes},
                       {"truncated", family.truncated},
                       {"from", unix_micros(family.from)},
                       {"to", unix_micros(family.to)}});
}

}  // namespace reckon::viewer
