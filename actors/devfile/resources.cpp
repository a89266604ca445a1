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

std::string excess(std::string_view resource, const Amount& request, const Amount& limit) {
  const auto spelled = [](const Json& text) { return text.is_string() ? text.string() : text.dump(); };
  return fmt::format("has a {} request of {}, which is above its limit of {}", resource, spelled(request.text),
                     spelled(limit.text));
}

bool exceeds(const Amount& amount, const Amount& bound) {
  return amount.quantity && bound.quantity && amount.quantity > bound.quantity;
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
    if (exceeds(request, limit)) {
      if (limit.is_default == request.is_default || limit.is_zero()) {
        return {.problem = excess(resource, request, limit)};
      }
      limit = request = limit.is_default ? request : limit;
    }
    limits = limits.with(resource, limit.text);
    requests = requests.with(resource, request.text);
  }
  return {.requirements = Json::object({{"limits", limits.unless_empty()}, {"requests", requests.unless_empty()}})};
}

Resources capped_resources(const Json& requirements, const Json& caps) {
  Json result = requirements;
  for (const std::string resource : {"cpu", "memory"}) {
    const Amount limit_cap = amount_of({}, caps["limits"][resource]);
    const Amount request_cap = amount_of({}, caps["requests"][resource]);
    Amount limit = amount_of(requirements["limits"][resource], {});
    Amount request = amount_of(requirements["requests"][resource], {});
    if (exceeds(limit, limit_cap)) limit = limit_cap;
    if (exceeds(request, request_cap)) request = request_cap;
    if (exceeds(request, limit)) {
      if (!request_cap.quantity && limit.quantity == limit_cap.quantity) {
        request = limit;
      } else if (!limit_cap.quantity && request.quantity == request_cap.quantity && !limit.is_zero()) {
        limit = request;
      } else {
        return {.problem = excess(resource, request, limit)};
      }
    }
    if (limit.text) result = result.with_path("limits." + resource, limit.text);
    if (request.text) result = result.with_path("requests." + resource, request.text);
  }
  return {.requirements = result};
}

}  // namespace reckon::devworkspace
