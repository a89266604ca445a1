#include "adapters/sim/cluster/rest.hpp"

#include <fmt/core.h>

#include <charconv>

#include "adapters/sim/cluster/target.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::size_t max_body_bytes = 3U << 20U;
constexpr Duration default_watch_timeout = 30min;

std::uint64_t number(std::string_view text) {
  std::uint64_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

ApiResponse status_response(const Answer& answer) { return {.code = answer.code, .body = answer.status().dump()}; }

const ResourceType* type_at(const ApiServer& server, const Target& target) {
  const ResourceType* type = find_type_by_plural(target.api_version, target.plural);
  return type != nullptr && server.serves(*type) && (type->resource.namespaced || target.ns.empty()) ? type : nullptr;
}

std::optional<Filter> filter_of(const Target& target) {
  return Filter::parse(target.ns, target.parameter("labelSelector"), target.parameter("fieldSelector"));
}

ApiResponse bad_selector() { return status_response(bad_request("a selector cannot be read")); }

std::map<std::string_view, std::string> discovery_documents() {
  std::map<std::string_view, Items> entries;
  for (const ResourceType& type : resource_types()) {
    const Resource& resource = type.resource;
    const Json entry = Json::object({{"kind", resource.kind}, {"namespaced", resource.namespaced}});
    Items& served = entries[resource.api_version];
    served.push_back(entry.with("name", resource.plural));
    if (type.has(ResourceType::status)) served.push_back(entry.with("name", fmt::format("{}/status", resource.plural)));
  }
  std::map<std::string_view, std::string> documents;
  for (const auto& [version, served] : entries) {
    documents[version] =
        Json::object({{"kind", "APIResourceList"}, {"groupVersion", version}, {"resources", served}}).dump();
  }
  return documents;
}

ApiResponse discover(const ApiServer& server, std::string_view api_version) {
  static const std::map<std::string_view, std::string> documents = discovery_documents();
  for (const ResourceType& type : resource_types()) {
    if (type.resource.api_version == api_version && server.serves(type))
      return {.code = 200, .body = documents.at(api_version)};
  }
  return status_response(not_served());
}

std::string_view text_of(const Stored& stored, const Spelling& spelling) {
  return spelling ? spelling(stored->object()) : stored->text();
}

// A `continue` token is "VERSION/KEY".
ApiResponse list(const ApiServer& server, const ResourceType& type, const Target& target, const Spelling& spelling) {
  const std::optional<Filter> filter = filter_of(target);
  if (!filter) return bad_selector();
  const std::string_view token = target.parameter("continue");
  const std::uint64_t version = token.empty() ? server.version() : number(token);
  if (version == 0) return status_response(bad_request("the continue token cannot be read"));
  const Key after(token.substr(token.find('/') + 1));
  const auto page = server.store().page(type, *filter, version, after, number(target.parameter("limit")));
  if (!page) return status_response(expired(std::to_string(version)));

  const Json next = page->last.empty() ? Json() : Json(fmt::format("{}/{}", version, page->last.text()));
  const Json metadata = Json::object({{"resourceVersion", std::to_string(version)}, {"continue", next}});
  std::string body = fmt::format(R"({{"kind":"{}List","apiVersion":"{}","metadata":{},"items":[)", type.resource.kind,
                                 type.resource.api_version, metadata.dump());
  const char* separator = "";
  for (const Stored& item : page->items) body.append(std::exchange(separator, ",")).append(text_of(item, spelling));
  body += "]}";
  return {.code = 200, .body = std::move(body)};
}

Removal removal_from(const Json& options) {
  Removal removal{.propagation = Propagation::unset,
                  .uid = options.get("preconditions.uid").string(),
                  .version = options.get("preconditions.resourceVersion").string()};
  const std::string_view policy = options["propagationPolicy"].str();
  if (policy == "Background") removal.propagation = Propagation::background;
  if (policy == "Foreground") removal.propagation = Propagation::foreground;
  if (policy == "Orphan") removal.propagation = Propagation::orphan;
  if (const Json grace = options["gracePeriodSeconds"]) removal.grace_seconds = grace.integer();
  return removal;
}

// The newer API for Events is another face of the core one. Here it can only create.
Json as_core_event(const Json& event) {
  return event.with("apiVersion", "v1")
      .with("involvedObject", event["regarding"])
      .with("message", event["note"])
      .with("reportingComponent", event["reportingController"])
      .with("regarding", {})
      .with("note", {})
      .with("reportingController", {});
}

Answer store(ApiServer& server, const ResourceType& type, const Target& target, const Json& given,
             std::string_view manager) {
  const Resource& resource = type.resource;
  Json object = given.with("apiVersion", given["apiVersion"].or_else(resource.api_version))
                    .with("kind", given["kind"].or_else(resource.kind));
  if (object_namespace(object).empty() && resource.namespaced)
    object = object.with_path("metadata.namespace", target.ns);
  const bool creates = target.name.empty();
  if (key_of(object) != type.key(target.ns, creates ? object_name(object) : target.name))
    return bad_request("the object's kind, namespace or name is not that of the path");
  return creates ? server.create(object, manager) : server.update(object, manager, target.subresource);
}

Answer write(ApiServer& server, const ResourceType& type, const Target& target, const ApiRequest& request,
             const Json& body, std::string_view manager) {
  const Key key = type.key(target.ns, target.name);
  const std::string& method = request.method;
  if (target.name.empty() ? method != "POST" : method != "PUT" && method != "PATCH" && method != "DELETE")
    return {.code = 405, .reason = "MethodNotAllowed", .message = method + " is not served here"};
  if (method == "DELETE") return server.remove(key, manager, removal_from(body));
  if (!body.is_object()) return bad_request("the body is no JSON object");
  if (method != "PATCH") return store(server, type, target, body, manager);
  if (request.content_type != "application/merge-patch+json")
    return {.code = 415, .reason = "UnsupportedMediaType", .message = "only merge patches are served"};
  return server.patch(key, body, manager, target.subresource);
}

// Shares the text with the watches, if the object is still stored.
ApiResponse write_response(const ApiServer& server, const ResourceType& type, const Answer& answer,
                           const Spelling& spelling) {
  if (!answer.ok() || answer.details) return status_response(answer);
  const Stored stored =
      server.store().find(type, type.key(object_namespace(answer.object), object_name(answer.object)));
  return {.code = answer.code, .body = stored ? std::string(text_of(stored, spelling)) : answer.object.dump()};
}

ApiResponse read(const ApiServer& server, const ResourceType& type, const Target& target, const Spelling& spelling) {
  if (target.name.empty()) return list(server, type, target, spelling);
  const Stored found = server.store().find(type, type.key(target.ns, target.name));
  if (!found) return status_response(not_found(type, target.name));
  return {.code = 200, .body = std::string(text_of(found, spelling))};
}

}  // namespace

ApiResponse serve(ApiServer& server, const ApiRequest& request, std::string_view manager, const Spelling& spelling) {
  std::optional<Target> target = Target::parse(request.path);
  if (!target) return status_response(not_served());
  if (target->plural.empty()) return discover(server, target->api_version);
  const bool is_new_event = target->api_version == "events.k8s.io/v1" && request.method == "POST";
  if (is_new_event) target->api_version = "v1";
  const ResourceType* type = type_at(server, *target);
  if (type == nullptr) return status_response(not_served());
  if (request.method == "GET") return read(server, *type, *target, spelling);

  if (request.body.size() > max_body_bytes) return refusal(413, "RequestEntityTooLarge", "the body is over 3 MiB");
  Json body;
  try {
    if (!request.body.empty()) body = parse_json(request.body);
  } catch (const JsonError& error) {
    return status_response(bad_request(error.what()));
  }
  if (const std::string_view named = target->parameter("fieldManager"); !named.empty()) manager = named;
  const Answer answer = write(server, *type, *target, request, is_new_event ? as_core_event(body) : body, manager);
  return write_response(server, *type, answer, spelling);
}

OpenedWatch open_watch(ApiServer& server, const ApiRequest& request) {
  const std::optional<Target> target = Target::parse(request.path);
  const ResourceType* type = target && target->name.empty() ? type_at(server, *target) : nullptr;
  if (type == nullptr) return {status_response(not_served())};
  const std::optional<Filter> filter = filter_of(*target);
  if (!filter) return {bad_selector()};
  const std::chrono::seconds timeout(number(target->parameter("timeoutSeconds")));
  return {.response = {.code = 200},
          .watch = server.store().watch(*type, *filter, number(target->parameter("resourceVersion")),
                                        target->parameter("allowWatchBookmarks") == "true"),
          .timeout = timeout > 0s ? Duration(timeout) : default_watch_timeout};
}

ApiResponse refusal(int code, std::string_view reason, std::string_view message) {
  return status_response({.code = code, .reason = std::string(reason), .message = std::string(message)});
}

}  // namespace reckon::sim
