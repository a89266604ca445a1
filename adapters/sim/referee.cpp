#include "adapters/sim/referee.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "actors/engine/step.hpp"
#include "actors/systems.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "events/digest.hpp"
#include "events/filling.hpp"
#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon::sim {
namespace {

bool is_request_for(const Effect& effect, const ApiRequest& request, const Json& body) {
  const ResourceType* type = find_type(effect.target.kind());
  if (type == nullptr) return false;
  const std::string path =
      type->resource.path(effect.target.ns(), effect.verb == Verb::create ? "" : effect.target.name());
  if (request.path != (effect.verb == Verb::patch_status ? path + "/status" : path)) return false;
  if (effect.verb == Verb::remove) return request.method == "DELETE";
  // The adapter adds a type to the one and a precondition to the other, and puts values in the place of recipes.
  const auto content = [&](const Json& sent) {
    Json data = sent["data"];
    for (const auto& [key, value] : sent["data"].members()) {
      if (is_filled(effect.source) && effect.body["data"][key].is_array()) data = data.with(key, true);
    }
    return sent.with("apiVersion", {})
        .with("kind", {})
        .with("data", data)
        .with("metadata", sent["metadata"].with("resourceVersion", {}));
  };
  return request.method != "DELETE" && content(body) == content(effect.body);
}

Json live_owner(const ApiServer& server, const Json& object) {
  const Json reference = controller_of(object);
  const Json owner =
      reference ? server.get({reference["kind"].str(), object_namespace(object), reference["name"].str()}) : Json();
  return object_uid(owner) == reference["uid"].str() ? owner : Json();
}

bool contains(std::string_view bytes, std::string_view part) {
  return memmem(bytes.data(), bytes.size(), part.data(), part.size()) != nullptr;
}

void check_secrecy(const Record& record) {
  if (is_sensitive(record)) return;
  static const std::string encoded = base64_encode(secret_value);
  for (const std::string_view bytes : {record.body.bytes(), record.note.bytes()}) {
    if (contains(bytes, secret_value) || contains(bytes, encoded))
      throw Violation(rule::secrets,
                      fmt::format("record {}, of {}, has one", number(record.seq), record.object.text()));
  }
}

}  // namespace

// A write, while the server handles it.
class Referee::Landing final : public Knowledge {
 public:
  Landing(const Referee& referee, const Account& account, const Warrant& warrant)
      : referee_(referee), account_(account), warrant_(warrant) {}

  const Record& decision() const { return *warrant_.decision; }
  Json subject() const {
    const auto seq = static_cast<std::uint64_t>(decision().body.get("saw.subject").integer());
    return seq == 0 ? Json() : account_.disk->at(Seq{seq})->body;
  }

  bool saw_as_child(const Json& object) const {
    for (const Json& seq : decision().body.get("saw.facts").items()) {
      const Json seen = account_.disk->at(Seq{static_cast<std::uint64_t>(seq.integer())})->body;
      if (object_uid(seen) == object_uid(object)) return is_controlled_by(seen, subject());
    }
    return false;
  }

  bool had_seen(const Json& object) const override {
    const auto seen = account_.first_seen.find(object_uid(object));
    // Records that came while the actor was deciding precede the decision too, so that is not the mark.
    const bool journaled = seen != account_.first_seen.end() && seen->second <= decision().causes.back();
    return journaled || born(object) <= account_.began_at;
  }
  bool could_see(const Json& object) const override {
    return had_seen(object) || warrant_.looked_at == 0 || born(object) <= warrant_.looked_at;
  }

 private:
  std::uint64_t born(const Json& object) const { return referee_.born_.find(object_uid(object))->second; }

  const Referee& referee_;
  const Account& account_;
  const Warrant& warrant_;
};

Referee::Referee(Stage& stage, const Workloads& workloads) : stage_(stage), workloads_(workloads) {
  stage.server.observers.emplace_back([this](const Change& change) { on_change(change); });
}

void Referee::watch(Replica& replica) {
  replica.on_new_disk = [this](Disk& disk) {
    Account& account = accounts_.emplace(&disk, Account{&disk, stage_.server.version()}).first->second;
    disk.on_synced = [this, &account](const Fact& record) { on_synced(account, record); };
  };
  replica.on_start = [this](const Disk& disk, Wire& wire) {
    Account& account = accounts_.at(&disk);
    account.warrants.clear();
    account.looked_at = 0;
    wire.tap = [this, &account](const ApiRequest& request, Wire::Arrival arrive) {
      return on_sent(account, request, std::move(arrive));
    };
  };
}

void Referee::on_synced(Account& account, const Fact& record) {
  check_secrecy(*record);
  if (record->type == RecordType::observation) account.first_seen.emplace(object_uid(record->body), record->seq);
  if (record->type != RecordType::decision || record->note["withheld"]) return;
  const Json made = record->body["made"];
  if (made["reason"].str().starts_with("the decider failed"))
    throw Violation(rule::no_error, fmt::format("{}: {}", record->object.text(), made["reason"].str()));
  for (const Json& encoded : made["effects"].items()) {
    Effect effect = decode_effect(encoded);
    if (is_write(effect.verb)) account.warrants.push_front({std::move(effect), record, account.looked_at});
  }
}

Wire::Arrival Referee::on_sent(Account& account, const ApiRequest& request, Wire::Arrival arrive) {
  if (request.method == "GET" && (request.path.ends_with("workspaces") || request.path.ends_with("tensorboards"))) {
    account.looked_at = stage_.server.version();
    return arrive;
  }
  if (!is_effect(request)) return arrive;
  ++writes_;
  last_write_at_ = stage_.timeline.elapsed();
  last_write_ = fmt::format("{} {} {}", request.method, request.path, request.body);
  const Json body = parse_json(request.body);
  const auto found = std::find_if(account.warrants.begin(), account.warrants.end(), [&](const Warrant& warrant) {
    return is_request_for(warrant.effect, request, body);
  });
  if (found == account.warrants.end()) throw Violation(rule::journal_first, request.method + " " + request.path);
  Warrant warrant = std::move(*found);
  account.warrants.erase(found);
  return [this, &account, warrant = std::move(warrant), arrive = std::move(arrive)] {
    const Landing landing(*this, account, warrant);
    landing_ = &landing;
    ApiResponse response = arrive();
    landing_ = nullptr;
    return response;
  };
}

void Referee::on_change(const Change& change) {
  if (!change.before) born_.emplace(object_uid(change.after), change.version);
  if (landing_ == nullptr) return;
  if (change.before) check_owner(change);
  if (controller_of(change.after) != controller_of(change.before)) check_siblings(change);
  for (const auto& workload : workloads_) workload->check_write(change, *landing_);
}

// What has no owner is anybody's, but for a squatter, and for the successor of an actor's own object.
void Referee::check_owner(const Change& change) const {
  const Json subject = landing_->subject();
  for (Json object = change.before; object && subject; object = live_owner(stage_.server, object)) {
    if (object_uid(object) == object_uid(subject) || is_controlled_by(object, subject)) return;
    // A precondition guards one object, so a write to a pod cannot fail because its workload has just been orphaned.
    if (object != change.before && !controller_of(object) && landing_->saw_as_child(object)) return;
  }
  const bool has_owner = !live_owner(stage_.server, change.before).is_null();
  if (!has_owner && !is_squatter(change.before) && landing_->decision().object != change.key) return;
  throw Violation(rule::own_objects, fmt::format("decision {} of {} changed {}", number(landing_->decision().seq),
                                                 landing_->decision().object.text(), change.key.text()));
}

void Referee::check_siblings(const Change& change) const {
  const Json owner = controller_of(change.after);
  const auto allows_one = [&](const auto& workload) {
    return owner["kind"].str() == workload->subject() && workload->is_only_child(change.key.kind());
  };
  if (!owner || std::none_of(workloads_.begin(), workloads_.end(), allows_one)) return;
  for (const Key& sibling : stage_.server.store().dependents(owner["uid"].str())) {
    if (sibling.kind() == change.key.kind() && sibling != change.key && !is_terminating(stage_.server.get(sibling)))
      throw Violation(rule::one_child, fmt::format("{} was made beside {}", change.key.text(), sibling.name()));
  }
}

std::uint64_t check_replay(const Disk& disk) {
  std::uint64_t decisions = 0;
  for (const Fact& record : disk.records()) {
    if (record->type != RecordType::decision) continue;
    ++decisions;
    const View view = restore_view(*record, [&](Seq seq) { return disk.at(seq); });
    if (encode_made(step(*find_actor_kind(record->object.kind()), view)) != record->body["made"])
      throw Violation(rule::replays,
                      fmt::format("decision {} of {} differs", number(record->seq), record->object.text()));
  }
  return decisions;
}

}  // namespace reckon::sim
