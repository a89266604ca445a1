#include "actors/devfile/flatten/references.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/validation.hpp"
#include "events/digest.hpp"
#include "events/label_syntax.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

Reference template_reference(const Json& written, std::string_view workspace_ns) {
  const std::string_view ns = written["namespace"].empty() ? workspace_ns : written["namespace"].str();
  const std::string_view name = written["name"].str();
  if (!is_dns_label(ns)) return {.problem = fmt::format("{} is not the name of a namespace", cite(ns))};
  if (!is_dns_subdomain(name)) return {.problem = fmt::format("{} is not the name of a template", cite(name))};
  return {.ns = std::string(ns), .name = std::string(name)};
}

Reference download_reference(std::string_view written) {
  const std::string scheme = text::lowered(written.substr(0, written.find("://")));
  if (scheme.size() == written.size() || (scheme != "http" && scheme != "https"))
    return {.problem = fmt::format("{} is not an http or https URL", cite(without_login(written)))};
  if (written.size() > max_url_bytes) return {.problem = fmt::format("its URL is over {} bytes long", max_url_bytes)};
  std::string url;
  for (const char byte : written.substr(0, written.find('#'))) {
    const bool is_allowed = byte > ' ' && byte <= '~' && byte != '|';
    url += is_allowed ? std::string(1, byte) : url_escape(std::string(1, byte));
  }
  return {.url = std::move(url)};
}

// A registry serves a devfile at /devfiles/ID.
Reference registry_reference(std::string_view registry, std::string_view id) {
  if (registry.empty()) return {.problem = "it has an id but no registryUrl"};
  const std::size_t query = std::min(registry.find_first_of("?#"), registry.size());
  std::string url(registry.substr(0, query));
  while (url.ends_with('/')) url.pop_back();
  url += "/devfiles";
  for (const std::string& segment : text::split(id, '/')) url += "/" + url_escape(segment);
  return download_reference(url.append(registry.substr(query)));
}

Items imports_of(const Json& devfile) {
  Items imports;
  if (const Json parent = devfile["parent"]) imports.push_back(parent);
  for (const Json& component : devfile["components"].items()) {
    if (const Json plugin = component["plugin"]) imports.push_back(plugin);
  }
  return imports;
}

}  // namespace

std::string without_login(std::string_view url, std::string_view substitute) {
  const std::size_t scheme = url.find("://");
  const std::size_t begin = scheme == std::string_view::npos ? 0 : scheme + 3;
  const std::size_t end = url.substr(0, url.find_first_of("/?#", begin)).rfind('@');
  if (end == std::string_view::npos || end < begin) return std::string(url);
  return fmt::format("{}{}{}", url.substr(0, begin), substitute, url.substr(end));
}

Reference reference_of(const Json& import, std::string_view workspace_ns) {
  if (import["kubernetes"]) return template_reference(import["kubernetes"], workspace_ns);
  if (!import["uri"].empty()) return download_reference(import["uri"].str());
  if (!import["id"].empty()) return registry_reference(import["registryUrl"].str(), import["id"].str());
  return {.problem = "it needs one of kubernetes, uri and id"};
}

bool has_imports(const Json& devfile) { return !imports_of(devfile).empty(); }

void visit_imports(const Json& devfile, const Json& contributions, std::string_view workspace_ns,
                   const std::function<Items(const Reference&)>& open) {
  std::set<std::string> seen;
  Items level = imports_of(devfile);
  for (const Json& contribution : contributions.items()) level.push_back(contribution);
  for (std::size_t depth = 1; depth <= max_import_depth; ++depth) {
    Items next;
    for (const Json& import : level) {
      const Reference reference = reference_of(import, workspace_ns);
      if (!reference.problem.empty() || !seen.insert(reference.address()).second) continue;
      if (seen.size() > max_imports) return;
      for (const Json& found : open(reference)) {
        for (const Json& inner : imports_of(found)) next.push_back(inner);
      }
    }
    level = std::move(next);
  }
}

}  // namespace reckon::devworkspace
