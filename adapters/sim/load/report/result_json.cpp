#include "adapters/sim/load/report/result_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "adapters/sim/load/report/figures.hpp"
#include "adapters/sim/load/report/series.hpp"
#include "events/json_array.hpp"
#include "events/text.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view format_name = "reckon-bench";
constexpr std::int64_t format_version = 1;
constexpr std::size_t max_points = 2000;

// Whole numbers have no point, so that a reader can take a count for an integer.
Json value_of(double value) {
  if (!std::isfinite(value)) return {};
  return std::abs(value) < 0x1p53 && value == std::floor(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}
Json value_of(std::uint64_t value) { return value <= INT64_MAX ? Json(value) : Json(std::to_string(value)); }
Json value_of(Duration value) { return value_of(to_seconds(value)); }
Json value_of(const std::string& text) { return Json(text).unless_empty(); }
template <class Value>
Json value_of(const std::optional<Value>& value) {
  return value ? value_of(*value) : Json();
}

struct Option {
  std::string_view name;  // In JSON.
  std::string_view label;
  Unit unit;
  Json (*read)(const Shape&);
};

template <auto member>
Json read(const Shape& shape) {
  return value_of(shape.*member);
}

constexpr auto options = std::to_array<Option>({
    {"system", "system", Unit::number, read<&Shape::system>},
    {"count", "count", Unit::number, read<&Shape::count>},
    {"rate_per_second", "rate", Unit::per_second, read<&Shape::rate>},
    {"duration_seconds", "duration", Unit::seconds, read<&Shape::duration>},
    {"p99_limit_seconds", "p99 limit", Unit::seconds, read<&Shape::p99_limit>},
    {"capture", "capture", Unit::number, read<&Shape::capture>},
    {"speed", "speed", Unit::times, read<&Shape::speed>},
    {"threads", "threads", Unit::number, read<&Shape::threads>},
    {"api_latency_seconds", "API latency", Unit::seconds, read<&Shape::api_latency>},
    {"seed", "seed", Unit::number, read<&Shape::seed>},
    {"context", "context", Unit::number, read<&Shape::context>},
});

bool is_number(const Json& value) { return value.type() == Json::Type::integer || value.type() == Json::Type::real; }

std::string shown(const Option& option, const Json& value) {
  if (value.is_null()) return "none";
  if (value.is_string()) return value.string();
  return is_number(value) && option.name != "seed" ? format_quantity(value.real(), option.unit) : value.dump();
}

void put(Members& members, std::string_view name, const Json& value) {
  if (value) members.emplace(name, value);
}

Json to_json(const Shape& shape) {
  Members members;
  for (const Option& option : options) put(members, option.name, option.read(shape));
  return members;
}

Json to_json(const Figures& figures) {
  Members members;
  for (const Description& description : all_figures())
    put(members, description.name, value_of(figures[description.figure]));
  return members;
}

Json to_json(const Verdict::Wrong& wrong) { return Json::object({{"object", wrong.object}, {"why", wrong.why}}); }
Json to_json(const std::string& text) { return text; }

Json to_json(const Step& step) {
  return Json::object(
      {{"rate_per_second", value_of(step.rate)}, {"latency_p99_seconds", value_of(step.p99)}, {"kept", step.kept}});
}

Json to_json(const Point& point) {
  Members members{{"seconds", value_of(point.seconds)}};
  for (const Track& track : tracks) put(members, track.name, value_of(point.*track.value));
  return members;
}

template <class Element>
Json list_of(const std::vector<Element>& elements) {
  return array_of(elements, [](const Element& element) { return to_json(element); });
}

Json to_json(const Verdict& verdict) {
  return Json::object({{"valid", verdict.counts()},
                       {"wrong_objects", std::max<std::uint64_t>(verdict.wrong_count, verdict.wrong.size())},
                       {"wrong", list_of(verdict.wrong)},
                       {"replay_failure", value_of(verdict.replay_failure)},
                       {"failure", value_of(verdict.failure)}});
}

Json to_json(const Comparison& comparison, const Figures& figures) {
  Figures changes;
  for (const Description& description : all_figures()) {
    const auto before = comparison.before[description.figure];
    const auto now = figures[description.figure];
    if (before && now) changes.set(description.figure, relative_change(*before, *now));
  }
  return Json::object({{"figures", to_json(comparison.before)},
                       {"changes", to_json(changes)},
                       {"warnings", list_of(comparison.warnings)}});
}

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
  throw std::invalid_argument(fmt::format(cause, std::forward<Arguments>(arguments)...));
}

Json parse_document(std::string_view text) {
  if (text.size() > max_baseline_bytes) refuse("it is larger than {} MiB", max_baseline_bytes >> 20);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) refuse("it is UTF-16; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text::trimmed(text).empty()) refuse("it is empty");
  if (!text::trimmed(text).starts_with('{')) refuse("it is not the output of `reckon bench --json`");
  try {
    const Json without_series = Json::object({{"*", true}, {"series", false}});
    return parse_json(text, Json::object({{"*", true}, {"scenarios", without_series}}));
  } catch (const JsonError& error) {
    refuse("it is cut short, damaged or more than one document ({})", error.what());
  }
}

Baseline::Scenario parse_scenario(const Json& scenario, std::size_t index) {
  const auto member = [&](std::string_view path, Json::Type type, std::string_view what) {
    if (scenario.get(path).type() != type) refuse("scenarios[{}].{} is not {}", index, path, what);
    return scenario.get(path);
  };
  Baseline::Scenario result{.name = member("name", Json::Type::string, "a string").string(),
                            .load = member("load", Json::Type::object, "an object"),
                            .counts = member("verdict.valid", Json::Type::boolean, "true or false").boolean()};
  const Json figures = member("figures", Json::Type::object, "an object");
  for (const Description& description : all_figures()) {
    const Json value = figures[description.name];
    if (value.is_null()) continue;
    if (!is_number(value)) refuse("scenarios[{}].figures.{} is not a number", index, description.name);
    result.figures.set(description.figure, value.real());
  }
  return result;
}

const Baseline::Scenario* counterpart(const Result& result, std::size_t index, const Baseline& baseline) {
  const std::string& name = result.scenarios[index].name;
  std::size_t earlier = 0;
  for (std::size_t other = 0; other < index; ++other) earlier += result.scenarios[other].name == name ? 1 : 0;
  for (const Baseline::Scenario& scenario : baseline.scenarios) {
    if (scenario.name == name && earlier-- == 0) return &scenario;
  }
  return nullptr;
}

bool same(const Json& a, const Json& b) {
  return a == b || (a.type() != b.type() && is_number(a) && is_number(b) && a.real() == b.real());
}

}  // namespace

Baseline parse_baseline(std::string_view text) {
  const Json document = parse_document(text);
  if (document["format"].str() != format_name) refuse("it is not the output of `reckon bench --json`");
  const double version = document["version"].real();
  if (version < 1) refuse("its version is not a positive number");
  if (version > format_version) refuse("its format is {}, and this build reads format {}", version, format_version);
  Baseline baseline{.build = document["build"].string(),
                    .cores = static_cast<std::uint64_t>(std::max<std::int64_t>(document["cores"].integer(), 0))};
  for (const Json& scenario : document["scenarios"].items())
    baseline.scenarios.push_back(parse_scenario(scenario, baseline.scenarios.size()));
  if (baseline.scenarios.empty()) refuse("it has no scenarios");
  return baseline;
}

Comparison compare(const Result& result, std::size_t index, const Baseline& baseline) {
  const ScenarioResult& scenario = result.scenarios.at(index);
  const Baseline::Scenario* earlier = counterpart(result, index, baseline);
  if (earlier == nullptr) return {.warnings = {"The baseline does not have this scenario."}};

  Comparison comparison{.before = earlier->figures};
  for (const Option& option : options) {
    const Json now = option.read(scenario.shape);
    const Json before = earlier->load[option.name];
    if (same(now, before)) continue;
    comparison.warnings.push_back(fmt::format("The loads differ in {}: {} here, and {} in the baseline.", option.label,
                                              shown(option, now), shown(option, before)));
  }
  if (result.cores != baseline.cores && result.cores != 0 && baseline.cores != 0) {
    comparison.warnings.push_back(
        fmt::format("The machines differ in cores: {} here, and {} in the baseline.", result.cores, baseline.cores));
  }
  if (!earlier->counts) comparison.warnings.emplace_back("The baseline's run did not count.");
  return comparison;
}

std::optional<double> relative_change(double before, double now) {
  if (before == now) return 0;
  const double change = (now - before) / std::abs(before);
  return std::isfinite(change) ? std::optional(change) : std::nullopt;
}

std::string describe(const Shape& shape) {
  std::string text = shape.system;
  for (const Option& option : options) {
    const Json value = option.read(shape);
    if (value && option.name != "system")
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", option.label, shown(option, value));
  }
  return text;
}

Json to_json(const Result& result, const std::optional<Baseline>& baseline) {
  Items scenarios;
  for (const ScenarioResult& scenario : result.scenarios) {
    const Json compared = baseline ? to_json(compare(result, scenarios.size(), *baseline), scenario.figures) : Json();
    scenarios.push_back(Json::object({{"name", scenario.name},
                                      {"load", to_json(scenario.shape)},
                                      {"verdict", to_json(scenario.verdict)},
                                      {"figures", to_json(scenario.figures)},
                                      {"steps", list_of(scenario.steps)},
                                      {"series", list_of(thinned(scenario.series, max_points))},
                                      {"notes", list_of(scenario.notes)},
                                      {"baseline", compared}}));
  }
  return Json::object({{"format", format_name},
                       {"version", format_version},
                       {"build", result.version},
                       {"started", format_time(result.started)},
                       {"cores", result.cores},
                       {"valid", result.counts()},
                       {"scenarios", scenarios}});
}

}  // namespace reckon::load
