#include "adapters/sim/cluster/watch.hpp"

namespace reckon::sim {
namespace {

Stored at_version(const Json& object, std::uint64_t version) {
  return std::make_shared<StoredObject>(object.with_path("metadata.resourceVersion", std::to_string(version)));
}

}  // namespace

Watch::Watch(const Store& store, const ResourceType& type, Filter filter)
    : store_(store), type_(type), filter_(std::move(filter)) {}

std::optional<std::string> Watch::next() {
  if (events_.empty()) return std::nullopt;
  const Event& event = events_.front();
  const std::string& text = event.object->text();
  std::string line;
  line.reserve(text.size() + 32);
  line.append(R"({"type":")").append(event.type).append(R"(","object":)").append(text).append("}\n");
  events_.pop_front();
  return line;
}

void Watch::bookmark() {
  if (!allows_bookmarks_ || failed_ || store_.version() < after_) return;
  const Json bare = Json::object({{"apiVersion", type_.resource.api_version}, {"kind", type_.resource.kind}});
  push("BOOKMARK", at_version(bare, store_.version()));
}

// An object that leaves is shown as it was when it last matched, under the version of its leaving.
void Watch::offer(const Store::Revision& revision) {
  if (revision.version <= after_) return;
  const bool matched = revision.before && filter_.matches(revision.before->object());
  if (revision.after && filter_.matches(revision.after->object())) {
    push(matched ? "MODIFIED" : "ADDED", revision.after);
  } else if (matched) {
    if (!revision.farewell) revision.farewell = at_version(revision.before->object(), revision.version);
    push("DELETED", revision.farewell);
  }
}

void Watch::push(std::string_view type, Stored object) {
  events_.push_back({type, std::move(object)});
  if (events_.size() == 1 && on_ready) on_ready();
}

}  // namespace reckon::sim
