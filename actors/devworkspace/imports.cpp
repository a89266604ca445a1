#include "actors/devworkspace/imports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/absence.hpp"
#include "actors/common/names.hpp"
#include "actors/common/stamp.hpp"
#include "actors/devfile/flatten/references.hpp"
#include "actors/devfile/metadata.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/status.hpp"
#include "actors/download/download.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view template_kind = "DevWorkspaceTemplate";
constexpr std::string_view importers_annotation = "controller.devfile.io/allow-import-from";

// {generation, downloads: {URL: devfile}}. An object's annotations may come to 256 KiB, so beyond this size a devfile
// is kept only as its digest.
constexpr std::size_t max_kept_bytes = std::size_t{96} * 1024;

constexpr std::string_view rendered_key = "importedFor";  // In the memo: the generation that last reached the pod.
constexpr std::string_view need_key = "downloadsSince";   // In the memo: {generation, time}.
// In the memo: the annotation's content, as digests alone, while the Deployment is one that a take-over leaves alone.
constexpr std::string_view inherited_key = "inheritedDownloads";

bool may_import(const Json& workspace) {
  const Json devfile = workspace.get("spec.template");
  return devfile["components"].empty() || !workspace.get("spec.contributions").empty() || has_imports(devfile);
}

struct Kept {
  Json downloads;
  bool is_current = false;  // The workspace has not been edited since.

  bool suffices_for(const std::string& url) const { return is_current && downloads[url].is_object(); }
};

Kept kept_downloads(const View& view, const std::string& id, const Json& remembered = {}) {
  const Fact deployment = view.observed(workspace_sources().deployments, view.key.ns(), id);
  if (!deployment || !is_controlled_by(deployment->body, view.object()) || deployment->body.get("spec.replicas") != 1)
    return {};
  const Json text = annotation(deployment->body, downloads_annotation);
  try {
    const Json kept = text ? parse_json(text.str()) : remembered;
    return {kept["downloads"], kept["generation"] == object_generation(view.object())};
  } catch (const JsonError&) {
    return {};
  }
}

// Null unless it exists and this namespace may import it.
Json usable_template(const View& view, const Reference& reference) {
  const Fact found = view.observed(template_source(), reference.ns, reference.name);
  if (!found) return {};
  const std::string importers = fmt::format(",{},", annotation(found->body, importers_annotation).str());
  const bool is_allowed = reference.ns == view.key.ns() || importers == ",*," ||
                          importers.find(fmt::format(",{},", view.key.ns())) != std::string::npos;
  return is_allowed ? found->body : Json();
}

// Whether the workspace is as it was when its pod was last rendered, so that any flaw must have come with an import.
// Without the memo, one whose pod was made from imports has the benefit of the doubt.
bool is_unedited(const Start& start) {
  if (const Json generation = start.plan.recall(rendered_key)) return generation == object_generation(start.workspace);
  const Fact files = start.view.observed(workspace_sources().config_maps, start.view.key.ns(), start.id + "-metadata");
  return files && shows_imports(files->body["data"]);
}

class Gatherer {
 public:
  explicit Gatherer(Start& start)
      : start_(start), kept_(kept_downloads(start.view, start.id, start.plan.recall(inherited_key))) {}

  // With neither a devfile nor a problem, it is awaited.
  Import open(const Reference& reference) {
    if (reference.url.empty()) return open_template(reference);
    Import import = open_download(reference.url);
    if (import.devfile) downloads_.emplace(reference.url, import.devfile);
    return import;
  }

  void finish() {
    start_.downloads = Json(downloads_).unless_empty();
    start_.plan.remember(need_key, need_);
  }

 private:
  // One that is forbidden looks like one that is missing, or anyone could learn what other namespaces hold.
  Import open_template(const Reference& reference) {
    if (const Json found = usable_template(start_.view, reference)) {
      start_.plan.rests_on(object_uid(found), object_generation(found));
      return {.devfile = found["spec"].or_else(Json::object())};
    }
    // A run that is under way will only be warned, which can be taken back.
    const bool runs_on = start_.blames_imports && published_phase(start_.workspace) == "Running";
    const Key key(template_kind, reference.ns, reference.name);
    if (!runs_on && !start_.view.observed(template_source(), reference.ns, reference.name) &&
        !is_surely_absent(start_.view, start_.plan, template_source(), key))
      return {};
    if (reference.ns == start_.view.key.ns()) return {.problem = "there is no such DevWorkspaceTemplate"};
    return {.problem = fmt::format("there is no such DevWorkspaceTemplate whose annotation {} lists this namespace",
                                   importers_annotation)};
  }

  Import open_download(const std::string& url) {
    const Json kept = kept_.downloads[url];
    if (kept_.suffices_for(url)) return {.devfile = kept};
    Import fresh = fresh_download(start_.view, start_.plan, url, start_.config, needed_since());
    if (!fresh.problem.empty() && kept.is_object()) return {.devfile = kept};
    if (fresh.devfile && kept && kept_.is_current && kept != digest(fresh.devfile))
      return {.problem = "it has changed since the pod was made; stop and start the workspace to use it"};
    return fresh;
  }

  Instant needed_since() {
    const Json known = start_.plan.recall(need_key);
    const Json generation = object_generation(start_.workspace);
    const std::int64_t now = unix_micros(start_.view.now);
    const std::int64_t since = known["generation"] == generation ? std::min(known["time"].integer(), now) : now;
    need_ = Json::object({{"generation", generation}, {"time", since}});
    return from_unix_micros(since);
  }

  Start& start_;
  Kept kept_;
  Members downloads_;
  Json need_;
};

Json downloads_within(const Start& start, std::size_t max_bytes) {
  Members kept;
  std::size_t bytes = 0;
  for (const auto& [url, devfile] : start.downloads.members()) {
    bytes += url.size() + devfile.dump().size();
    kept.emplace(url, bytes <= max_bytes ? devfile : digest(devfile));
  }
  return Json::object({{"generation", object_generation(start.workspace)}, {"downloads", kept}});
}

}  // namespace

const Source& template_source() {
  // Admission records a template's authors, and the workspace's own checks read them.
  static const Json annotations = Json::object({{importers_annotation, true}, {authors_annotation, true}});
  static const Source source{.id = "devworkspaces/templates",
                             .resource = {"workspace.devfile.io/v1alpha2", template_kind, "devworkspacetemplates"},
                             .scope = Source::Scope::everywhere,
                             .shape = Json::object({{"spec", true}}).with_path("metadata.annotations", annotations)};
  return source;
}

void want_imports(const View& view, const std::string& id, const Json& config, Wants& wants) {
  const Json workspace = view.object();
  if (!may_import(workspace)) return;
  const Kept kept = kept_downloads(view, id);
  const auto want = [&](const Reference& reference) -> Items {
    if (reference.url.empty()) {
      wants.topics.push_back(template_source().topic({template_kind, reference.ns, reference.name}));
      return {usable_template(view, reference)["spec"]};
    }
    if (kept.suffices_for(reference.url)) return {kept.downloads[reference.url]};
    const Key download = download_key(reference.url, config);
    want_download(download, wants);
    return {last_download(view, download), kept.downloads[reference.url]};  // The decision may use either.
  };
  visit_imports(root_devfile(workspace, config), workspace.get("spec.contributions"), view.key.ns(), want);
}

Progress gather_imports(Start& start, Imports& imports) {
  if (!may_import(start.workspace)) return Progress::ready();
  start.blames_imports = is_unedited(start);
  Gatherer gatherer(start);
  std::string awaited;
  const auto open = [&](const Reference& reference) -> Items {
    const Import& import = imports[reference.address()] = gatherer.open(reference);
    if (!import.devfile && import.problem.empty() && awaited.empty()) awaited = without_login(reference.address());
    return {import.devfile};
  };
  visit_imports(root_devfile(start.workspace, start.config), start.workspace.get("spec.contributions"),
                start.view.key.ns(), open);
  gatherer.finish();
  if (awaited.empty()) return Progress::ready();
  return Progress::waiting(fmt::format("Waiting for the import {}", abridged(awaited))).from_outside();
}

Progress note_storage_type(const Start& start) {
  Json type;
  if (!is_attribute_as_written(start.workspace, start.devfile, storage_type_attribute)) {
    const Json imported = start.devfile["attributes"][storage_type_attribute].or_else("per-user");
    type = abridged(imported.is_string() ? imported.string() : imported.dump());
  }
  if (type == annotation(start.workspace, storage_type_annotation)) return Progress::ready();
  start.plan.edit(Json().with_path("metadata.annotations", Members{{std::string(storage_type_annotation), type}}));
  const std::string problem = start.plan.edit_problem();
  return Progress::waiting(problem.empty() ? "Noting its storage type" : problem).from_outside();
}

void keep_imports(const Start& start, Child& deployment, bool is_inherited) {
  const bool imports = may_import(start.workspace);
  start.plan.remember(rendered_key, imports ? Json(object_generation(start.workspace)) : Json());
  if (const Json contributions = start.workspace.get("spec.contributions"); !contributions.empty())
    deployment.basis = Json::array({deployment.basis, contributions});
  start.plan.remember(inherited_key, is_inherited && start.downloads ? downloads_within(start, 0) : Json());
  if (!start.downloads || is_inherited) return;
  const std::string text = downloads_within(start, max_kept_bytes).dump();
  const Json annotations = deployment.object.get("metadata.annotations").with(downloads_annotation, text);
  deployment.object = deployment.object.with_path("metadata.annotations", annotations);
}

}  // namespace reckon::devworkspace
