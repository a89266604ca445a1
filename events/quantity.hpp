#pragma once

#include <optional>
#include <string_view>

#include "events/json.hpp"

namespace reckon {

// A Kubernetes quantity such as "500m", "1.5Gi" or "1e3", held exactly in billionths and rounded up as the server does.
class Quantity {
 public:
  static std::optional<Quantity> parse(std::string_view text);
  static std::optional<Quantity> from_json(const Json& value);  // A string or a number.

  double value() const { return static_cast<double>(nanos_) / 1e9; }
  auto operator<=>(const Quantity&) const = default;

 private:
  __extension__ using Wide = __int128;
  explicit Quantity(Wide nanos) : nanos_(nanos) {}
  Wide nanos_;
};

}  // namespace reckon
