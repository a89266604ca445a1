// The users of Tinkerbell. Each Workflow has the Hardware of its own name.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actors/workflow/reference_rules.hpp"
#include "adapters/sim/referee.hpp"
#include "adapters/sim/workloads/machine_room.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "adapters/sim/workloads/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view power_rule = "a power action happens once";
constexpr std::string_view final_rule = "a Workflow's tasks and final state are never overwritten";
constexpr std::string_view machine_with_secret = "cy";

constexpr std::string_view template_text = R"(name: install
global_timeout: {{ if eq .fate "hang" }}20{{ else }}600{{ end }}
tasks:
- name: write
  worker: first
  actions:
  - {name: write, image: "writer:1", timeout: 60, environment: {TOKEN: "{{ dig "token" "data" "token" "" .references }}"}}
- {name: verify, worker: second, actions: [{name: verify, image: "verifier:1", timeout: 60}]}
)";

bool is_final(const Json& state) { return state == "SUCCESS" || state == "FAILED" || state == "TIMEOUT"; }

Json first_interface(const Json& hardware) { return hardware.get("spec.interfaces").at(0); }

class WorkflowsWorkload final : public Workload {
 public:
  using Workload::Workload;

  std::string_view subject() const override { return "Workflow"; }
  std::vector<std::string_view> givens() const override { return {"Secret", "Template", "Hardware"}; }
  std::vector<std::string_view> children() const override { return {}; }  // To delete a Job is to give it up.
  bool is_only_child(std::string_view /*kind*/) const override { return false; }

  Json prepare(Random& random) override {
    sim::create(server_, "Secret", "token", Json().with_path("stringData.token", secret_value));
    if (!random.one_in(4)) create_template();
    return Json::object({{workflow::allow_setting, R"({"reference": {"resource": ["secrets"]}})"}});
  }

  std::string create(Random& random, std::string_view name) override {
    if (!random.one_in(4)) create_hardware(name);
    const std::string_view mode = random.pick({"", "netboot", "netboot", "isoboot"});
    const Json options = Json::object({{"toggleAllowNetboot", random.one_in(2)},
                                       {"bootMode", Json(mode).unless_empty()},
                                       {"isoURL", "https://example.com/boot.iso"}});
    const std::string_view fate = random.pick({"succeed", "succeed", "succeed", "fail", "hang"});
    const Json spec = Json::object({{"templateRef", "install"},
                                    {"hardwareRef", name},
                                    {"hardwareMap", Json::object({{"fate", fate}})},
                                    {"disabled", random.one_in(6)},
                                    {"bootOptions", options}});
    const std::string made = sim::create(server_, subject(), name, Json::object({{"spec", spec}}));
    return made.empty() ? made : fmt::format("{} with {}, to {}", made, options.with("isoURL", {}).dump(), fate);
  }

  std::vector<Action> actions() override {
    return {{2, [this](Random&) { return create_template(); }},
            {2, [this](Random& random) { return create_hardware(any_name(random)); }},
            {3, [this](Random& random) { return rename_host(random); }},
            {1, [this](Random& random) {
               return patch(server_, any_of_kind(server_, random, subject()), "spec.disabled", false);
             }}};
  }

  void observe(const Change& change) override { play_machine_room(stage_, change); }

  void check_write(const Change& change, const Knowledge& /*knowledge*/) override {
    if (change.key.kind() == bmc_job_kind && !change.before) check_power_action(change);
    if (change.key.kind() == "Hardware" &&
        first_interface(change.before)["dhcp"] != first_interface(change.after)["dhcp"])
      throw Violation(rule::own_objects, fmt::format("a user's edit to {} was undone", change.key.text()));
    if (change.key.kind() != subject()) return;
    const Json before = change.before["status"];
    const Json after = change.after["status"];
    if ((is_final(before["state"]) && before != after) || (before["tasks"] && before["tasks"] != after["tasks"]))
      throw Violation(final_rule, fmt::format("{} was {}", change.key.text(), before["state"].str()));
  }

  bool awaits_clock() const override {
    const Items workflows = server_.list(subject());
    const auto is_running = [](const Json& workflow) { return workflow.get("status.state") == "RUNNING"; };
    return stage_.faults.has(Fault::clock_jump) && std::any_of(workflows.begin(), workflows.end(), is_running);
  }

  Json outline(const Json& workflow) const override {
    const Json status = workflow["status"];
    const bool awaits_timeout = status["state"] == "RUNNING" || status["state"] == "TIMEOUT";
    if (awaits_timeout && stage_.faults.has(Fault::clock_jump)) return {};
    Members conditions;
    for (const Json& condition : status["conditions"].items())
      conditions[condition["type"].string()] = condition["status"];
    const Json hardware = server_.get({"Hardware", team, object_name(workflow)});
    const bool toggled = status.get("bootOptions.allowNetboot.toggledTrue").boolean();
    return Json::object({{"state", status["state"]},
                         {"agent", status["agentID"]},
                         {"conditions", conditions},
                         {"environment", status["tasks"].at(0)["actions"].at(0)["environment"]},
                         {"allowPXE", toggled ? first_interface(hardware).get("netboot.allowPXE") : Json()}});
  }

 private:
  std::string create_template() {
    return sim::create(server_, "Template", "install", Json().with_path("spec.data", template_text));
  }

  std::string create_hardware(std::string_view name) {
    static const Json spec = parse_json(R"({"bmcRef": {"kind": "Machine", "name": "bmc"},
        "interfaces": [{"dhcp": {"mac": "02:00:00:00:00:01"}, "netboot": {"allowPXE": false}}]})");
    const Json secret =
        Json::object({{"version", "v1"}, {"resource", "secrets"}, {"namespace", team}, {"name", "token"}});
    const Json references = name == machine_with_secret ? Json::object({{"token", secret}}) : Json();
    return sim::create(server_, "Hardware", name, Json::object({{"spec", spec.with("references", references)}}));
  }

  std::string rename_host(Random& random) {
    const Json hardware = any_of_kind(server_, random, "Hardware");
    const Json renamed = first_interface(hardware).with_path("dhcp.hostname", fmt::format("host{}", random.below(100)));
    return patch(server_, hardware, "spec.interfaces", Json::array({renamed}));
  }

  // A create that was sent before its Workflow was deleted may land afterwards, and nothing can stop it.
  void check_power_action(const Change& change) {
    const Json owner = controller_of(change.after);
    const Json workflow = server_.get({subject(), team, owner["name"].str()});
    if (object_uid(workflow) != owner["uid"].str() || is_terminating(workflow)) return;
    if (!jobs_.insert(owner["uid"].string() + change.key.text()).second)
      throw Violation(power_rule, change.key.text() + " was made again");
  }

  std::set<std::string> jobs_;
};

}  // namespace

std::unique_ptr<Workload> workflows_workload(Stage& stage) { return std::make_unique<WorkflowsWorkload>(stage); }

}  // namespace reckon::sim
