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
  const Event event = take();
  std::string line;
  event.append_line(line, event.object->text());
  return line;
}

Watch::Event Watch::take() {
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

void Watch::Event::append_line(std::string& out, std::string_view object_text) const {
  out.reserve(out.size() + object_text.size() + 32);
  out.append(R"({"type":")").append(type).append(R"(","object":)").append(object_text).append("}\n");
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
