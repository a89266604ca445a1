#include "actors/workspace/probe.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/workspace/pod_spec.hpp"
#include "events/object.hpp"

namespace reckon::workspace {
namespace {

constexpr std::int64_t jupyter_timeout_ms = 10'000;
constexpr std::int64_t default_exec_timeout_seconds = 60;

// The user's script is an argument, never part of this text. Only the file that it writes reaches standard output.
constexpr std::string_view script_runner = R"(folder=$(mktemp -d) || exit 125
trap 'rm -rf "$folder"' EXIT
printf %s "$1" >"$folder/script" && chmod 700 "$folder/script" || exit 125
OUTPUT_JSON_PATH="$folder/result.json" "$folder/script" >/dev/null || exit
if [ -f "$folder/result.json" ]; then cat "$folder/result.json"; fi)";

struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::int64_t reported_time(const Json& text) {
  const auto time = parse_time(text.str());
  if (!time)
    throw Unreadable(text ? "last_activity is no RFC 3339 time: " + abridged(text.dump(), 80)
                          : "the answer has no last_activity");
  return unix_millis(*time);
}

Json report_in(std::string_view output) {
  Json report = parse_json(output);
  if (report && !report.is_object()) throw Unreadable("the answer is no JSON object");
  return report;
}

std::optional<std::int64_t> activity_by_script(std::string_view output, std::int64_t ended_ms) {
  if (output.find_first_not_of(" \t\r\n") == std::string_view::npos) return ended_ms;
  const Json report = report_in(output);
  if (const Json active = report["has_activity"]) {
    if (active.type() != Json::Type::boolean) throw Unreadable("has_activity is neither true nor false");
    return active.boolean() ? std::optional(ended_ms) : std::nullopt;
  }
  return report["last_activity"] ? reported_time(report["last_activity"]) : ended_ms;
}

std::optional<std::int64_t> activity_in(const Outcome& outcome) {
  if (!outcome.ok()) {
    throw Unreadable(outcome.code == Outcome::unknown || !outcome.message.empty()
                         ? abridged(outcome.message)
                         : fmt::format("HTTP {}", outcome.code));
  }
  const std::string_view output = outcome.result["output"].str();
  if (outcome.verb == Verb::fetch) return reported_time(report_in(output)["last_activity"]);
  if (const std::int64_t code = outcome.result["exitCode"].integer(); code != 0) {
    throw Unreadable(fmt::format("the script exited with {}", code));
  }
  return activity_by_script(output, outcome.result["endedMs"].integer());
}

}  // namespace

std::variant<Effect, Finding> plan_probe(const Blueprint& blueprint, const Json& pod, Instant now) {
  const auto impossible = [&](const std::string& why) {
    return Finding{unix_millis(now), unix_millis(now), "Failure", "The probe cannot run: " + why};
  };
  const Json probe = blueprint.inherited("activityProbe");
  const std::string_view address = pod.get("status.podIP").str();
  if (address.empty()) return impossible("the pod has no address");
  Effect effect{.slot = std::string(probe_slot), .target = Key("Pod", object_namespace(pod), object_name(pod))};

  if (const Json jupyter = probe["jupyter"]) {
    const std::string_view port_id = jupyter["portId"].str();
    const Json port = blueprint.ports().find("id", port_id);
    if (!port) return impossible(fmt::format("the image has no port \"{}\"", port_id));
    const std::string host =
        address.find(':') == std::string_view::npos ? std::string(address) : fmt::format("[{}]", address);
    const std::string url =
        fmt::format("http://{}:{}{}api/status", host, port["port"].integer(), blueprint.connect_path(port_id));
    effect.verb = Verb::fetch;
    effect.body = Json::object({{"url", url}, {"timeoutMs", jupyter_timeout_ms}});
  } else if (const Json exec = probe["podExec"]) {
    effect.verb = Verb::exec;
    effect.body =
        Json::object({{"container", main_container},
                      {"command", Json::array({"/bin/sh", "-c", script_runner, "activity-probe", exec["script"]})},
                      {"timeoutMs", 1000 * exec["timeoutSeconds"].integer(default_exec_timeout_seconds)}});
  } else {
    return impossible("the kind names neither jupyter nor podExec");
  }
  return effect;
}

Finding read_probe(const Outcome& outcome) {
  const std::string_view probe = outcome.verb == Verb::fetch ? "The Jupyter probe" : "The exec probe";
  Finding finding{outcome.result["startedMs"].integer(), outcome.result["endedMs"].integer(), "Success",
                  fmt::format("{} succeeded", probe)};
  try {
    finding.last_activity_ms = activity_in(outcome);
  } catch (const std::runtime_error& error) {
    finding.result = outcome.code == Outcome::unknown && outcome.reason == "Timeout" ? "Timeout" : "Failure";
    finding.message = fmt::format("{} failed: {}", probe, error.what());
  }
  return finding;
}

}  // namespace reckon::workspace
