#include "actors/devfile/resources.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

struct Amount {
  Json text;  // Null if there is none.
  std::optional<Quantity> quantity;
  bool is_default = false;

  bool is_valid() const { return !text || quantity; }
  bool is_zero() const { return quantity && quantity->value() == 0; }
};

Amount amount_of(const Json& given, const Json& fallback) {
  if (!given.empty()) return {given, Quantity::from_json(given)};
  if (!fallback) return {};
  const Amount amount{fallback.is_string() ? fallback : Json(fallback.dump()), Quantity::from_json(fallback), true};
  return amount.is_zero() ? Amount{} : amount;
}

}  // namespace

Resources container_resources(const Json& container, const Json& defaults) {
  Json limits;
  Json requests;
  for (const std::string resource : {"cpu", "memory"}) {
    Amount limit = amount_of(container[resource + "Limit"], defaults["limits"][resource]);
    Amount request = amount_of(container[resource + "Request"], defaults["requests"][resource]);
    if (const Amount& odd = limit.is_valid() ? request : limit; !odd.is_valid()) {
      return {.problem =
                  fmt::format("has {} as an amount of {}, which is no quantity", cite(odd.text.str()), resource)};
    }
    if (limit.quantity && request.quantity && request.quantity > limit.quantity) {
      if (limit.is_default == request.is_default || limit.is_zero()) {
        return {.problem = fmt::format("has a {} request of {}, which is above its limit of {}", resource,
                                       request.text.str(), limit.text.str())};
      }
      limit = request = limit.is_default ? request : limit;
    }
    limits = limits.with(resource, limit.text);
    requests = requests.with(resource, request.text);
  }
  return {.requirements = Json::object({{"limits", limits.unless_empty()}, {"requests", requests.unless_empty()}})};
}

}  // namespace reckon::devworkspace
