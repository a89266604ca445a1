#include "tests/adapters/sim/load/stand_in.hpp"

#include "events/merge_patch.hpp"

namespace reckon::load {

void StandInTarget::start(const std::vector<std::string>& /*kinds*/, Listener listener, std::function<void()> ready) {
  ears = std::move(listener);
  loop_.post(std::move(ready));
}

void StandInTarget::send(Edit edit, std::function<void(const Receipt&)> done) {
  loop_.post([this, edit = std::move(edit), done = std::move(done)] {
    const int code = refuses ? refuses(edit) : 0;
    if (code == 0) apply(edit);
    done(code == 0 ? Receipt{.code = 200} : Receipt{.code = code, .message = "not today"});
  });
}

void StandInTarget::apply(const Edit& edit) {
  accepted.push_back(edit.key.text() + " " + edit.body.dump());
  if (edit.key.kind() == "WorkspaceKind") {
    kind_ = apply_merge_patch(kind_, edit.body);
    for (const auto& [key, workspace] : workspaces_) enqueue(key);
  } else if (edit.key.kind() == "Workspace" && edit.verb == Edit::Verb::remove) {
    tell(edit.key, workspaces_.extract(edit.key).mapped(), kind_, true);
  } else if (edit.key.kind() == "Workspace") {
    workspaces_[edit.key] = apply_merge_patch(workspaces_[edit.key], edit.body);
    enqueue(edit.key);
  }
}

void StandInTarget::enqueue(const Key& key) {
  ++taken_;
  free_at_ = std::max(free_at_, loop_.uptime()) + service_time;
  loop_.after(free_at_ - loop_.uptime(), [this, key, workspace = workspaces_.at(key), kind = kind_] {
    ++done_;
    if (workspaces_.contains(key)) tell(key, workspace, kind, false);
  });
}

void StandInTarget::tell(const Key& key, const Json& workspace, const Json& kind, bool removed) const {
  constexpr std::string_view annotations = "spec.podTemplate.podMetadata.annotations";
  const int replicas = workspace.get("spec.paused").boolean() ? 0 : 1;
  const Json owner = Json::object({{"kind", "Workspace"}, {"name", key.name()}, {"controller", true}});
  const Json child = Json().with_path("metadata.ownerReferences", Json::array({owner}));
  const Json status =
      Json::object({{"replicas", replicas}, {"readyReplicas", replicas}, {"updatedReplicas", replicas}});
  const Json set = child.with("status", status)
                       .with_path("spec.replicas", replicas)
                       .with_path("spec.template.metadata.annotations",
                                  apply_merge_patch(kind.get(annotations), workspace.get(annotations)));
  const auto show = [&](std::string_view of_kind, const Json& object) {
    ears.changed({{of_kind, key.ns(), key.name()}, object, removed, !removed});
  };
  show("ServiceAccount", child);
  show("StatefulSet", slip ? slip(key, set) : set);
  show("Service", child);
  show("Workspace", workspace.with_path("status.state", replicas == 0 ? "Paused" : "Running"));
}

void StandInTarget::sample(std::function<void(const Sample&)> done) {
  loop_.post([this, done = std::move(done)] {
    done({.cpu = cpu_per_change * done_,
          .resident_bytes = empty_bytes + bytes_per_workspace * workspaces_.size(),
          .events = done_,
          .decisions = 2 * done_,
          .writes = 3 * done_,
          .refused_writes = 0,
          .journal_bytes = journal_bytes_per_change * done_,
          .backlog = taken_ - done_});
  });
}

void StandInTarget::stop(std::function<void(const std::string&)> stopped) {
  loop_.post([stopped = std::move(stopped)] { stopped("the journal"); });
}

}  // namespace reckon::load
