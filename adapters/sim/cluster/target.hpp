// What a request's path and query name.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace reckon::sim {

struct Target {
  std::string api_version;
  std::string ns;
  std::string plural;  // Empty for discovery.
  std::string name;    // Empty for a collection.
  std::string subresource;
  std::map<std::string, std::string, std::less<>> query;

  static std::optional<Target> parse(std::string_view path);
  std::string_view parameter(std::string_view key) const;  // Empty if there is none.
};

}  // namespace reckon::sim
