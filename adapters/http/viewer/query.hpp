#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <stdexcept>

#include "adapters/http/route.hpp"
#include "events/record.hpp"

namespace reckon::viewer {

// A request's parameters. One that is missing or out of bounds throws std::invalid_argument, which names it.
class Query {
 public:
  static constexpr std::int64_t largest = (std::int64_t{1} << 53) - 1;  // That JavaScript holds exactly.
  static constexpr std::size_t longest_text = 1024;

  explicit Query(const ServedRequest& request) : request_(request) {}

  bool has(const std::string& name) const { return request_.query.contains(name); }

  std::vector<std::string> texts(const std::string& name, std::size_t most) const {
    std::vector<std::string> values;
    for (auto [entry, end] = request_.query.equal_range(name); entry != end; ++entry) {
      if (entry->second.empty() || entry->second.size() > longest_text)
        throw std::invalid_argument(fmt::format("{} must have 1 to {} bytes", name, longest_text));
      values.push_back(entry->second);
    }
    if (values.empty()) throw std::invalid_argument(name + " is missing");
    if (values.size() > most) throw std::invalid_argument(fmt::format("{} has too many values; give {}", name, most));
    return values;
  }
  std::string text(const std::string& name) const { return texts(name, 1).front(); }

  std::int64_t number(const std::string& name, std::int64_t least = 0, std::int64_t most = largest) const {
    const std::string digits = text(name);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || value < least || value > most)
      throw std::invalid_argument(fmt::format("{} must be a whole number from {} to {}", name, least, most));
    return value;
  }
  Seq seq(const std::string& name) const { return static_cast<Seq>(number(name, 1)); }
  Instant time(const std::string& name) const { return from_unix_micros(number(name)); }

 private:
  const ServedRequest& request_;
};

}  // namespace reckon::viewer
