#include "tests/e2e/rig/client.hpp"

#include <utility>

#include "events/digest.hpp"
#include "events/object.hpp"
#include "events/yaml.hpp"
#include "tests/e2e/rig/files.hpp"

namespace reckon::rig {
namespace {

constexpr int not_found = 404;

// What the call returns, or null if the server has no such object.
Json unless_absent(const std::function<Json()>& call) {
  try {
    return call();
  } catch (const ApiError& error) {
    if (error.code != not_found) throw;
    return {};
  }
}

}  // namespace

Key key_of(const Json& object) { return {object["kind"].str(), object_namespace(object), object_name(object)}; }

Client::Client(const ClusterConfig& config) : network_(config, telemetry_) {}

ApiResponse Client::send(const ApiRequest& request) {
  ApiResponse response;
  network_.api().send(request, [&](ApiResponse answer) {
    response = std::move(answer);
    network_.stop();
  });
  network_.run();
  return response;
}

Json Client::call(const std::string& method, const std::string& path, const Json& body,
                  const std::string& content_type) {
  const ApiResponse response = send({method, path, body ? content_type : "", body ? body.dump() : "", patience});
  if (response.code / 100 == 2 && response.error.empty()) return parse_json(response.body);
  throw ApiError(response.code,
                 method + " " + path + ": " + std::to_string(response.code) + " " + response.error + response.body);
}

Json Client::get(const Key& key) {
  return unless_absent([&] { return call("GET", path(key)); });
}

Items Client::list(std::string_view kind, std::string_view ns, std::string_view label_selector) {
  Items items = call("GET", path({kind, ns, ""}) + "?labelSelector=" + url_escape(label_selector))["items"].to_items();
  for (Json& item : items) item = item.with("kind", kind);  // The server leaves it out of built-in lists.
  return items;
}

Json Client::create(const Json& object) {
  return call("POST", path({object["kind"].str(), object_namespace(object), ""}) + "?fieldManager=rig", object);
}

Json Client::apply(const Json& object) {
  return call("PATCH", path(key_of(object)) + "?fieldManager=rig&force=true&fieldValidation=Strict", object,
              "application/apply-patch+yaml");
}

Items Client::apply_yaml(std::string_view text, const std::string& origin) {
  Items stored = parse_yaml_documents(text, origin);
  for (Json& object : stored) object = apply(object);
  return stored;
}

Items Client::apply_file(const std::string& path) { return apply_yaml(read_file(path), path); }

Json Client::patch(const Key& key, const Json& merge_patch, std::string_view subresource) {
  return call("PATCH", path(key, subresource) + "?fieldManager=rig", merge_patch, "application/merge-patch+json");
}

void Client::remove(const Key& key, const Json& options) {
  unless_absent([&] { return call("DELETE", path(key), options); });
}

std::string Client::path(const Key& key, std::string_view subresource) {
  const Resource& found = resource(key.kind());
  std::string result = found.prefix;
  if (!key.ns().empty()) result += "/namespaces/" + url_escape(key.ns());
  result += "/" + found.plural;
  for (const std::string_view segment : {key.name(), subresource}) {
    if (!segment.empty()) result += "/" + url_escape(segment);
  }
  return result;
}

const Client::Resource& Client::resource(std::string_view kind) {
  if (resources_.empty()) discover("/api/v1");
  if (!resources_.contains(kind)) {
    for (const Json& group : call("GET", "/apis")["groups"].items()) {
      discover("/apis/" + group.get("preferredVersion.groupVersion").string());
    }
  }
  const auto found = resources_.find(kind);
  if (found == resources_.end()) throw TransientError("the API server has no kind " + std::string(kind));
  return found->second;
}

void Client::discover(const std::string& prefix) {
  for (const Json& entry : unless_absent([&] { return call("GET", prefix); })["resources"].items()) {
    const std::string plural = entry["name"].string();
    if (plural.find('/') == std::string::npos) resources_.emplace(entry["kind"].string(), Resource{prefix, plural});
  }
}

ApiResponse http_get(int port, const std::string& path) {
  return Client({.server = "http://" + loopback(port)}).send({.path = path});
}

}  // namespace reckon::rig
