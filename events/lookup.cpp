#include "events/lookup.hpp"

#include <fmt/core.h>

#include "events/digest.hpp"
#include "events/label_syntax.hpp"
#include "events/source.hpp"

namespace reckon {
namespace {

constexpr std::size_t max_name_size = 1024;

// Kubernetes' loosest rule for a name, which RBAC's objects use.
bool is_path_segment(std::string_view name) {
  return !name.empty() && name.size() <= max_name_size && name != "." && name != ".." &&
         name.find_first_of("/%") == std::string_view::npos;
}

}  // namespace

std::optional<Effect> lookup_of(const Json& address) {
  const std::string_view group = address["group"].str();
  const std::string_view version = address["version"].str();
  const std::string_view resource = address["resource"].str();
  const std::string_view ns = address["namespace"].str();
  const std::string_view name = address["name"].str();
  const bool is_verb = resource == "watch" || resource == "proxy";  // The server takes these for one, in that place.
  if ((!group.empty() && !is_dns_subdomain(group)) || !is_dns_label(version) || !is_dns_label(resource) || is_verb ||
      (!ns.empty() && !is_dns_label(ns)) || !is_path_segment(name))
    return std::nullopt;
  const Key target(fmt::format("{}{}{}", resource, group.empty() ? "" : ".", group), ns, name);
  return Effect{
      .slot = fmt::format("lookup/{}/{}", version, target.text()),
      .verb = Verb::read,
      .target = target,
      .body = Json::object({{"group", Json(group).unless_empty()}, {"version", version}, {"resource", resource}})};
}

std::string lookup_path(const Effect& lookup) {
  const std::string group = url_escape(lookup.body["group"].str());
  const std::string api_version = group + (group.empty() ? "" : "/") + url_escape(lookup.body["version"].str());
  const std::string plural = url_escape(lookup.body["resource"].str());
  return Resource{.api_version = api_version, .plural = plural}.path(lookup.target.ns(), lookup.target.name());
}

}  // namespace reckon
