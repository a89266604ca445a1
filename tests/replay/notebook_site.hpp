// The Workspaces system on the engine rig, with a journal on disk to ask questions of.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "actors/engine/step.hpp"
#include "actors/workspace/system.hpp"
#include "replay/history.hpp"
#include "tests/store/toy_journal.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon {

// The Workspace `ada`, of the kind `lab`, runs when this has been made.
struct NotebookSite : EngineRig {
  NotebookSite() : EngineRig({&workspaces_system()}) {
    cluster.put(kind, samples::kind());
    start();
    run(1s);
    cluster.put(ada, samples::workspace());
    run(1s);
    stateful_set = cluster.only("StatefulSet");
    start_pod();
    run(1min);
  }

  // Pending, and then ready.
  void start_pod() {
    pod = samples::start_pod(cluster, stateful_set, parse_json(R"({"phase": "Pending"})"));
    run(1s);
    cluster.patch(pod, Json::object({{"status", samples::ready_pod_status()}}));
    run(1s);
  }

  // A merge patch, with the entry in managedFields that the API server would make.
  void edit(const Key& key, const Json& patch, std::string_view manager) {
    const Json entry = Json::object({{"manager", manager}, {"time", format_time(loop.now())}});
    cluster.patch(key, patch.with_path("metadata.managedFields", Json::array({entry})));
    run(1s);
  }

  void set_image(std::string_view image) {
    const std::string_view path = "spec.podTemplate.options.imageConfig.values";
    Items values = cluster.get(kind).get(path).to_items();
    values.back() = values.back().with_path("spec.image", image);
    edit(kind, Json().with_path(path, values), "kubectl-edit");
  }

  // Writes what the engine has journaled since the last call.
  void save() {
    run(1s);
    while (on_disk.last() < journal.last()) {
      Batch batch{.records = {journal.at(next(on_disk.last()))}};
      if (batch.records[0]->type == RecordType::decision) {
        for (const Seq seen : references_of(*batch.records[0])) batch.references.push_back(journal.at(seen));
      }
      must_commit(on_disk, batch);
    }
  }

  const History& history() {
    save();
    history_.reset();
    return history_.emplace(reader_.emplace(JournalReader::open(directory.path())));
  }

  const Key kind{"WorkspaceKind/lab"};
  const Key ada{"Workspace/team/ada"};
  Key stateful_set;
  Key pod;
  ToyDirectory directory;
  Journal on_disk = directory.open();

 private:
  std::optional<JournalReader> reader_;
  std::optional<History> history_;
};

}  // namespace reckon
