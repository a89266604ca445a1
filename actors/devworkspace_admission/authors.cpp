#include "actors/devworkspace_admission/authors.hpp"

#include <algorithm>

#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace_admission/marks.hpp"

namespace reckon::devworkspace {
namespace {

using namespace admission;

Json record_of(const Json& object) {
  const Json text = annotation(object, authors_annotation);
  try {
    return text ? parse_json(text.str()) : Json();
  } catch (const JsonError&) {
    return {};
  }
}

bool is_template(const Json& object) { return object["kind"] == "DevWorkspaceTemplate"; }

// By name. All of a template's manifests are open, since whoever imports it can switch them on.
Members open_parts(const Json& object) {
  const Json spec = object["spec"];
  const Json devfile = is_template(object) ? spec : spec["template"];
  Members parts;
  // A list, because a name may be there twice.
  const auto add = [&parts](const std::string& name, const Json& value) {
    Items values = parts[name].to_items();
    values.push_back(value);
    parts[name] = values;
  };
  if (devfile["parent"]) add("parent", devfile["parent"]);
  for (const Json& contribution : spec["contributions"].items())
    add("contribution " + contribution["name"].string(), contribution);
  for (const Json& component : devfile["components"].items()) {
    const Json manifest = manifest_of(component);
    const bool has_variable = manifest["inlined"].str().find("{{") != std::string_view::npos;
    if (component["plugin"] || has_variable || (manifest && is_template(object)))
      add("component " + component["name"].string(), component);
  }
  if (is_template(object)) {
    if (scc_of(devfile)) add("scc", scc_of(devfile));
  } else if (devfile["components"].empty()) {
    // The workspace may name the config that the default template comes from.
    add("default template", devfile["attributes"][config_attribute]);
  }
  if (!devfile["variables"].empty() && (!parts.empty() || is_template(object))) add("variables", devfile["variables"]);
  return parts;
}

Json author_of(const Json& record, std::string_view part) {
  for (const Json& author : record["authors"].items()) {
    if (author["parts"].contains(part)) return author["user"];
  }
  return {};
}

void credit(Items& authors, const Json& user, std::string_view part) {
  auto author = std::find_if(authors.begin(), authors.end(), [&](const Json& one) { return one["user"] == user; });
  if (author == authors.end()) author = authors.insert(author, Json::object({{"user", user}}));
  Items parts = (*author)["parts"].to_items();
  parts.emplace_back(part);
  *author = author->with("parts", parts);
}

Json noted_creator(const Json& object, const Json& old_object, const Json& user) {
  if (old_object) return record_of(old_object)["creator"];
  return !is_template(object) && user["uid"].empty() ? user["username"] : Json();
}

}  // namespace

Json noted_authors(const Json& object, const Json& old_object, const Json& user) {
  const Json record = record_of(old_object);
  const Members parts = open_parts(object);
  const Json old_parts = old_object ? Json(open_parts(old_object)) : Json();
  // A part from before reckon's webhooks has no author until somebody starts the workspace, which reckon never does.
  const bool starts = object.get("spec.started").boolean() && !old_object.get("spec.started").boolean();
  const bool adopts = starts || old_parts != Json(parts);
  Items authors;
  for (const auto& [name, value] : parts) {
    const Json author = old_parts[name] == value ? author_of(record, name) : Json();
    if (author || adopts) credit(authors, author.or_else(user), name);
  }
  const Json noted =
      Json::object({{"authors", Json(authors).unless_empty()}, {"creator", noted_creator(object, old_object, user)}});
  return noted.empty() ? Json() : Json(noted.dump());
}

Items known_authors_of(const Json& object) {
  Items users;
  for (const Json& author : record_of(object)["authors"].items()) users.push_back(author["user"]);
  return users;
}

std::optional<Items> authors_of(const Json& workspace) {
  const Json record = record_of(workspace);
  const Members parts = open_parts(workspace);
  const auto is_orphan = [&](const auto& part) { return !author_of(record, part.first); };
  if (parts.empty() || std::any_of(parts.begin(), parts.end(), is_orphan)) return std::nullopt;
  return known_authors_of(workspace);
}

bool is_creator(const Json& workspace, const Json& user) {
  const Json creator = label(workspace, creator_label);
  if (!creator || creator.str() != user["uid"].str()) return false;
  const Json name = record_of(workspace)["creator"];
  return !creator.empty() || !name || name == user["username"];
}

}  // namespace reckon::devworkspace
