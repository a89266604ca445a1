#include "events/source.hpp"

#include <fmt/core.h>

#include "events/digest.hpp"

namespace reckon {

std::string Resource::discovery_path() const {
  return (api_version.find('/') == std::string_view::npos ? "/api/" : "/apis/") + std::string(api_version);
}

std::string Resource::path(std::string_view ns, std::string_view name) const {
  std::string path = discovery_path();
  if (namespaced && !ns.empty()) path += "/namespaces/" + url_escape(ns);
  (path += '/') += plural;
  if (!name.empty()) (path += '/') += url_escape(name);
  return path;
}

std::string Source::topic(const Key& key) const { return fmt::format("{}:{}", id, key.text()); }

std::string Source::fingerprint() const {
  const Json all =
      Json::array({resource.api_version, resource.plural, label, field_selector, shape, children, revision});
  return fmt::format("{:016x}", all.hash());
}

bool is_older(std::string_view a, std::string_view b) {
  const auto is_number = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  if (!is_number(a) || !is_number(b)) return false;
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

}  // namespace reckon
