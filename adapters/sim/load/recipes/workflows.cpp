// Workflows that install one machine each, from their namespace's Template. The machines are made up: they have no
// BMC and may not boot from the network, and their addresses are locally administered or reserved for benchmarks.
#include <fmt/core.h>

#include "adapters/sim/load/recipes/parts.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view template_name = "provision";

constexpr std::string_view template_text = R"(version: "0.1"
name: provision
global_timeout: 5400
tasks:
  - name: provision the machine
    worker: "{{ .machine }}"
    volumes: ["/dev:/dev", "/sys/firmware:/sys/firmware:ro", "/run/provision:/run/provision"]
    actions:
      - name: wipe the disk
        image: images.example.com/provision/wipe:2.4
        timeout: 300
        environment:
          DISK: {{ index .Hardware.Disks 0 }}
      - name: copy the system
        image: images.example.com/provision/copy:2.4
        timeout: 1800
        environment:
          DISK: {{ index .Hardware.Disks 0 }}
          SOURCE: https://mirror.example.com/systems/server-2031.04.raw.zst
          VERIFY: "true"
      - name: grow the root partition
        image: images.example.com/provision/grow:2.4
        timeout: 120
        environment:
          PARTITION: {{ formatPartition (index .Hardware.Disks 0) 2 }}
          FILESYSTEM: xfs
      - name: configure the network
        image: images.example.com/provision/place:2.4
        timeout: 60
        environment:
          PARTITION: {{ formatPartition (index .Hardware.Disks 0) 2 }}
          FILE: /etc/systemd/network/10-uplink.network
          PERMISSIONS: "0644"
          TEXT: |
            [Match]
            MACAddress={{ .machine }}
            [Network]
            DHCP=ipv4
            LLDP=yes
      - name: name the machine's time servers
        image: images.example.com/provision/place:2.4
        timeout: 60
        environment:
          PARTITION: {{ formatPartition (index .Hardware.Disks 0) 2 }}
          FILE: /etc/systemd/timesyncd.conf.d/site.conf
          PERMISSIONS: "0644"
          TEXT: |
            [Time]
            NTP=time-a.example.com time-b.example.com
      - name: start the new system
        image: images.example.com/provision/handover:2.4
        timeout: 90
        pid: host
        environment:
          PARTITION: {{ formatPartition (index .Hardware.Disks 0) 2 }}
          ARGUMENTS: console=ttyS1 quiet
)";

Json hardware_spec(std::string_view name, const std::string& mac, std::uint32_t number) {
  static const Json base = parse_json(R"({"disks": [{"device": "/dev/sda"}], "metadata": {
      "facility": {"facility_code": "hall-two"}, "manufacturer": {"slug": "white-box"},
      "instance": {"operating_system": {"distro": "server", "os_slug": "server_2031_04", "version": "2031.04"}}}})");
  static const Json port = parse_json(R"({"netboot": {"allowPXE": false, "allowWorkflow": false}, "dhcp": {
      "arch": "aarch64", "uefi": true, "lease_time": 43200, "name_servers": ["198.19.0.2", "198.19.0.3"],
      "ip": {"gateway": "198.19.0.1", "netmask": "255.254.0.0"}}})");
  const std::string address = fmt::format("198.18.{}.{}", (number >> 8U) & 0xffU, number & 0xffU);
  const Json dhcp = port["dhcp"].with("hostname", name).with("mac", mac).with_path("ip.address", address);
  return base.with_path("metadata.instance.hostname", name)
      .with_path("metadata.instance.id", mac)
      .with("interfaces", Json::array({port.with("dhcp", dhcp)}));
}

class Workflows final : public Recipe {
 public:
  explicit Workflows(const Ground& where)
      : Recipe(where, {.subject = "Workflow",
                       .can_edit = false,
                       .can_pause = false,
                       .no_fan_out = "a Workflow is rendered once, and no edit of its Template reaches it",
                       .no_claim_deletion = "Workflows use no claim",
                       .contents = "a Hardware for each of them, and a Template in each namespace"}) {}

  std::vector<Edit> for_namespace(const std::string& ns) const override {
    return {creation(ground, {"Namespace", "", ns}, {}),
            creation(ground, {"Template", ns, template_name}, Json().with_path("spec.data", template_text))};
  }

  std::vector<Edit> for_subject(const Key& subject) const override {
    const std::uint32_t number = final_number(subject.name());
    const std::string mac = fmt::format("0a:be:{:02x}:{:02x}:{:02x}:{:02x}", number >> 24U, (number >> 16U) & 0xffU,
                                        (number >> 8U) & 0xffU, number & 0xffU);
    const Json spec = Json::object({{"templateRef", template_name},
                                    {"hardwareRef", subject.name()},
                                    {"hardwareMap", Json::object({{"machine", mac}})}});
    return {creation(ground, {"Hardware", subject.ns(), subject.name()},
                     Json().with("spec", hardware_spec(subject.name(), mac, number))),
            creation(ground, subject, Json().with("spec", spec))};
  }

  std::string_view state_of(const Json& status) const override { return status["state"].str(); }
  Json message_of(const Json& status) const override { return status["conditions"].at(0)["message"]; }
  bool is_right(std::string_view state, bool /*paused*/) const override { return state == "PENDING"; }
};

}  // namespace

std::unique_ptr<Recipe> workflows_recipe(const Ground& ground) { return std::make_unique<Workflows>(ground); }

}  // namespace reckon::load
