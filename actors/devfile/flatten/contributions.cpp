#include "actors/devfile/flatten/contributions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "actors/common/validation.hpp"
#include "actors/devfile/flatten/flatten.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/overrides.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "events/quantity.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view contribution_attribute = "controller.devfile.io/container-contribution";
constexpr std::size_t max_contributions = 64;

// Nothing if the component is no container or lacks the attribute.
std::optional<bool> flag_of(const Json& component, std::string_view attribute) {
  const Json value = component["attributes"][attribute];
  if (!value || !component["container"]) return std::nullopt;
  if (value.type() == Json::Type::boolean) return value.boolean();
  const std::string word = text::lowered(value.str());
  if (word == "true" || word == "t" || word == "1") return true;
  if (word == "false" || word == "f" || word == "0") return false;
  throw DevfileFlaw(
      fmt::format("The attribute {} of component {} must be true or false", attribute, cite(component["name"].str())));
}

bool is_contribution(const Json& component) { return flag_of(component, contribution_attribute).value_or(false); }

Json find_target(const Json& components) {
  Json chosen;
  Json first;
  for (const Json& component : components.items()) {
    if (!component["container"] || is_contribution(component)) continue;
    const std::optional<bool> opts_in = flag_of(component, merge_attribute);
    const Json importer = component["attributes"][imported_by_attribute];
    if (!opts_in && !first && (importer.empty() || importer.str() == parent_name)) first = component;
    if (!opts_in.value_or(false)) continue;
    if (chosen) {
      throw DevfileFlaw(fmt::format("Only one component may have {} set to true, but {} and {} do", merge_attribute,
                                    cite(chosen["name"].str()), cite(component["name"].str())));
    }
    chosen = component;
  }
  return chosen.or_else(first);
}

// In thousandths, which a double holds exactly up to several TiB.
struct Amount {
  double millis = 0;
  bool is_binary = false;
  bool is_given = false;

  void add(const Amount& other) {
    if (millis == 0) is_binary = other.is_binary;
    millis += other.millis;
  }

  // In the largest unit of its own family that leaves no fraction.
  std::string text() const {
    const bool binary = is_binary && std::fmod(millis, 1000) == 0;
    double count = binary ? millis / 1000 : millis;
    const double step = binary ? 1024 : 1000;
    const std::vector units =
        binary ? std::vector{"", "Ki", "Mi", "Gi", "Ti", "Pi"} : std::vector{"m", "", "k", "M", "G", "T", "P"};
    std::size_t unit = 0;
    for (; unit + 1 < units.size() && std::fmod(count, step) == 0; ++unit) count /= step;
    return fmt::format("{:.0f}{}", count, units[unit]);
  }
};

Amount amount_of(const Json& written, const Json& component) {
  if (written.empty()) return {};
  if (const std::optional<Quantity> quantity = Quantity::from_json(written))
    return {std::round(quantity->value() * 1000), written.str().ends_with('i'), true};
  throw DevfileFlaw(fmt::format("Component {} has {} as an amount, which is no quantity", cite(component["name"].str()),
                                cite(written.str())));
}

// Sets the limit and the request of one resource in the merged container.
Json with_sums(Json container, const std::string& resource, const Json& target, const Items& contributions,
               const Json& defaults) {
  const auto starting_amount = [&](const std::string& field, const Json& fallback) {
    const Amount own = amount_of(target["container"][field], target);
    const Amount usual = amount_of(fallback, target);
    return own.is_given || usual.millis == 0 ? own : usual;
  };
  const std::string limit_field = resource + "Limit";
  const std::string request_field = resource + "Request";
  Amount limit = starting_amount(limit_field, defaults["limits"][resource]);
  Amount request = starting_amount(request_field, defaults["requests"][resource]);
  // A default yields to a given amount that it would contradict.
  const bool has_limit = !target["container"][limit_field].empty();
  if (limit.millis != 0 && limit.millis < request.millis && has_limit == target["container"][request_field].empty())
    limit = request = has_limit ? limit : request;

  for (auto [field, total] : {std::pair{limit_field, limit}, {request_field, request}}) {
    for (const Json& contribution : contributions) total.add(amount_of(contribution["container"][field], contribution));
    if (total.is_given && total.millis != 0) container = container.with(field, total.text());
  }
  return container;
}

Json as_override(const Json& contribution, const Json& target_name) {
  Json container = contribution["container"];
  for (const std::string_view field : {"image", "cpuLimit", "cpuRequest", "memoryLimit", "memoryRequest"})
    container = container.with(field, {});
  const Json attributes = contribution["attributes"].with(imported_by_attribute, {});
  return Json::object({{"name", target_name}, {"attributes", attributes}, {"container", container}});
}

Json merged_into(const Json& target, const Items& contributions, const Json& defaults) {
  const auto alone = [](const Json& component) { return Json::object({{"components", Json::array({component})}}); };
  Json merged = target;
  std::string importers;
  for (const Json& contribution : contributions) {
    merged = overridden(alone(merged), alone(as_override(contribution, target["name"])))["components"].at(0);
    if (const Json importer = contribution["attributes"][imported_by_attribute])
      (importers += importers.empty() ? "" : ",") += importer.str();
  }
  Json container = merged["container"];
  for (const char* resource : {"cpu", "memory"})
    container = with_sums(container, resource, target, contributions, defaults);
  const Json attributes = merged["attributes"]
                              .with(merged_contributions_attribute, importers)
                              .with(merge_attribute, {})
                              .with(contribution_attribute, {});
  return merged.with("container", container).with("attributes", attributes);
}

Json redirected(const Json& commands, const Items& contributions, const Json& target_name) {
  std::set<std::string_view> names;
  for (const Json& contribution : contributions) names.insert(contribution["name"].str());
  Items result = commands.to_items();
  for (Json& command : result) {
    if (const std::string_view applied = command.get("apply.component").str(); names.contains(applied)) {
      throw DevfileFlaw(fmt::format("The apply command {} cannot use {}, which is merged into another container",
                                    cite(command["id"].str()), cite(applied)));
    }
    if (names.contains(command.get("exec.component").str())) command = command.with_path("exec.component", target_name);
  }
  return Json(result).unless_empty();
}

}  // namespace

Json merge_contributions(const Json& devfile, const Json& default_resources) {
  Items contributions;
  for (const Json& component : devfile["components"].items()) {
    if (is_contribution(component)) contributions.push_back(component);
  }
  const Json target = find_target(devfile["components"]);
  if (contributions.empty() || !target) return devfile;
  if (contributions.size() > max_contributions)
    throw DevfileFlaw(fmt::format("There are more than {} container contributions", max_contributions));

  Items components = devfile["components"].to_items();
  std::erase_if(components, is_contribution);
  *std::find(components.begin(), components.end(), target) = merged_into(target, contributions, default_resources);
  return devfile.with("components", components)
      .with("commands", redirected(devfile["commands"], contributions, target["name"]));
}

}  // namespace reckon::devworkspace
