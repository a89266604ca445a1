#include "actors/workflow_template/hardware_data.hpp"

#include <algorithm>

#include "actors/common/template/sprig/json.hpp"

namespace reckon::workflow_template {
namespace {

using tmpl::Kind;
using tmpl::Value;

constexpr bool always = true;

struct Field {
  std::string_view name;
  std::string_view key;  // In JSON.
  std::string_view type = "string";
  bool written_if_empty = false;
};

struct Struct {
  std::string_view type;
  std::initializer_list<Field> fields;
};

// Templates depend on these names, and on the order when they print a struct.
const Struct structs[] = {
    {"tinkerbell.HardwareSpec",
     {{"AgentID", "agentID"},
      {"Auto", "auto", "tinkerbell.AutoCapabilities"},
      {"BMCRef", "bmcRef", "*v1.TypedLocalObjectReference"},
      {"Interfaces", "interfaces", "[]tinkerbell.Interface"},
      {"References", "references", "map[string]tinkerbell.Reference"},
      {"Metadata", "metadata", "*tinkerbell.HardwareMetadata"},
      {"TinkVersion", "tinkVersion", "int64"},
      {"Disks", "disks", "[]tinkerbell.Disk"},
      {"Resources", "resources", "map[string]string"},
      {"UserData", "userData", "*string"},
      {"VendorData", "vendorData", "*string"}}},
    {"tinkerbell.Reference",
     {{"Namespace", "namespace"},
      {"Name", "name"},
      {"Group", "group"},
      {"Version", "version"},
      {"Resource", "resource"}}},
    {"tinkerbell.Interface",
     {{"Netboot", "netboot", "*tinkerbell.Netboot"},
      {"Isoboot", "isoboot", "*tinkerbell.Isoboot"},
      {"DHCP", "dhcp", "*tinkerbell.DHCP"},
      {"DisableDHCP", "disableDhcp", "bool"}}},
    {"tinkerbell.PXELINUX", {{"Config", "config"}}},
    {"tinkerbell.RPI",
     {{"ConfigTxt", "configTxt"}, {"FirmwarePath", "firmwarePath"}, {"SerialNum", "serialNum", "string", always}}},
    {"tinkerbell.Netboot",
     {{"AllowPXE", "allowPXE", "*bool"},
      {"AllowWorkflow", "allowWorkflow", "*bool"},
      {"IPXE", "ipxe", "*tinkerbell.IPXE"},
      {"OSIE", "osie", "*tinkerbell.OSIE"},
      {"PXELINUX", "pxelinux", "*tinkerbell.PXELINUX"},
      {"RPI", "rpi", "*tinkerbell.RPI"}}},
    {"tinkerbell.Isoboot", {{"SourceISO", "sourceISO"}}},
    {"tinkerbell.IPXE", {{"URL", "url"}, {"Contents", "contents"}, {"Binary", "binary"}}},
    {"tinkerbell.OSIE",
     {{"BaseURL", "baseURL"},
      {"Kernel", "kernel"},
      {"Initrd", "initrd"},
      {"KernelParams", "kernelParams", "[]string"}}},
    {"tinkerbell.DHCP",
     {{"MAC", "mac"},
      {"Hostname", "hostname"},
      {"DomainName", "domain_name"},
      {"LeaseTime", "lease_time", "int64"},
      {"NameServers", "name_servers", "[]string"},
      {"TimeServers", "time_servers", "[]string"},
      {"Arch", "arch"},
      {"UEFI", "uefi", "bool"},
      {"IfaceName", "iface_name"},
      {"IP", "ip", "*tinkerbell.IP"},
      {"VLANID", "vlan_id"},
      {"ClasslessStaticRoutes", "classless_static_routes", "[]tinkerbell.ClasslessStaticRoute"},
      {"TFTPServerName", "tftp_server_name"},
      {"BootFileName", "boot_file_name"}}},
    {"tinkerbell.IP",
     {{"Address", "address"}, {"Netmask", "netmask"}, {"Gateway", "gateway"}, {"Family", "family", "int64"}}},
    {"tinkerbell.ClasslessStaticRoute",
     {{"DestinationDescriptor", "destination_descriptor", "string", always}, {"Router", "router", "string", always}}},
    {"tinkerbell.HardwareMetadata",
     {{"State", "state"},
      {"BondingMode", "bonding_mode", "int64"},
      {"Manufacturer", "manufacturer", "*tinkerbell.MetadataManufacturer"},
      {"Instance", "instance", "*tinkerbell.MetadataInstance"},
      {"Custom", "custom", "*tinkerbell.MetadataCustom"},
      {"Facility", "facility", "*tinkerbell.MetadataFacility"}}},
    {"tinkerbell.MetadataManufacturer", {{"ID", "id"}, {"Slug", "slug"}}},
    {"tinkerbell.MetadataInstance",
     {{"ID", "id"},
      {"State", "state"},
      {"Hostname", "hostname"},
      {"AllowPxe", "allow_pxe", "bool"},
      {"Rescue", "rescue", "bool"},
      {"OperatingSystem", "operating_system", "*tinkerbell.MetadataInstanceOperatingSystem"},
      {"AlwaysPxe", "always_pxe", "bool"},
      {"IpxeScriptURL", "ipxe_script_url"},
      {"Ips", "ips", "[]*tinkerbell.MetadataInstanceIP"},
      {"Userdata", "userdata"},
      {"CryptedRootPassword", "crypted_root_password"},
      {"Tags", "tags", "[]string"},
      {"Storage", "storage", "*tinkerbell.MetadataInstanceStorage"},
      {"SSHKeys", "ssh_keys", "[]string"},
      {"NetworkReady", "network_ready", "bool"}}},
    {"tinkerbell.MetadataInstanceOperatingSystem",
     {{"Slug", "slug"},
      {"Distro", "distro"},
      {"Version", "version"},
      {"ImageTag", "image_tag"},
      {"OsSlug", "os_slug"}}},
    {"tinkerbell.MetadataInstanceIP",
     {{"Address", "address"},
      {"Netmask", "netmask"},
      {"Gateway", "gateway"},
      {"Family", "family", "int64"},
      {"Public", "public", "bool"},
      {"Management", "management", "bool"}}},
    {"tinkerbell.MetadataInstanceStorage",
     {{"Disks", "disks", "[]*tinkerbell.MetadataInstanceStorageDisk"},
      {"Raid", "raid", "[]*tinkerbell.MetadataInstanceStorageRAID"},
      {"Filesystems", "filesystems", "[]*tinkerbell.MetadataInstanceStorageFilesystem"}}},
    {"tinkerbell.MetadataInstanceStorageDisk",
     {{"Device", "device"},
      {"WipeTable", "wipe_table", "bool"},
      {"Partitions", "partitions", "[]*tinkerbell.MetadataInstanceStorageDiskPartition"}}},
    {"tinkerbell.MetadataInstanceStorageDiskPartition",
     {{"Label", "label"},
      {"Number", "number", "int64"},
      {"Size", "size", "int64"},
      {"Start", "start", "int64"},
      {"TypeGUID", "type_guid"}}},
    {"tinkerbell.MetadataInstanceStorageRAID",
     {{"Name", "name"}, {"Level", "level"}, {"Devices", "devices", "[]string"}, {"Spare", "spare", "int64"}}},
    {"tinkerbell.MetadataInstanceStorageFilesystem", {{"Mount", "mount", "*tinkerbell.MetadataInstanceStorageMount"}}},
    {"tinkerbell.MetadataInstanceStorageMount",
     {{"Device", "device"},
      {"Format", "format"},
      {"Files", "files", "[]*tinkerbell.MetadataInstanceStorageFile"},
      {"Create", "create", "*tinkerbell.MetadataInstanceStorageMountFilesystemOptions"},
      {"Point", "point"}}},
    {"tinkerbell.MetadataInstanceStorageFile",
     {{"Path", "path"},
      {"Contents", "contents"},
      {"Mode", "mode", "int64"},
      {"UID", "uid", "int64"},
      {"GID", "gid", "int64"}}},
    {"tinkerbell.MetadataInstanceStorageMountFilesystemOptions",
     {{"Force", "force", "bool"}, {"Options", "options", "[]string"}}},
    {"tinkerbell.MetadataCustom",
     {{"PreinstalledOperatingSystemVersion", "preinstalled_operating_system_version",
       "*tinkerbell.MetadataInstanceOperatingSystem"},
      {"PrivateSubnets", "private_subnets", "[]string"}}},
    {"tinkerbell.MetadataFacility",
     {{"PlanSlug", "plan_slug"}, {"PlanVersionSlug", "plan_version_slug"}, {"FacilityCode", "facility_code"}}},
    {"tinkerbell.Disk", {{"Device", "device"}}},
    {"tinkerbell.AutoCapabilities", {{"EnrollmentEnabled", "enrollmentEnabled", "bool"}}},
    {"v1.TypedLocalObjectReference",
     {{"APIGroup", "apiGroup", "*string", always},
      {"Kind", "kind", "string", always},
      {"Name", "name", "string", always}}},
    {"tinkerbell.HardwareStatus", {{"State", "state"}}},
};

Value typed(const Json& json, std::string_view type);

Value record(tmpl::Fields fields, tmpl::Fields written, std::string_view type) {
  const Value form(std::move(written), type);
  fields.emplace_back(tmpl::json_method,
                      Value(tmpl::Function{{}, false, [form](tmpl::Arguments) { return Value(form); }}));
  return {std::move(fields), type};
}

Value typed_struct(const Json& json, const Struct& definition, std::string_view type) {
  tmpl::Fields fields;
  tmpl::Fields written;
  for (const Field& field : definition.fields) {
    const Value value = typed(json[field.key], field.type);
    fields.emplace_back(field.name, value);
    if (value.truth() || field.written_if_empty) written.emplace_back(field.key, value);
  }
  return record(std::move(fields), std::move(written), type);
}

// What is absent has its type's zero value.
Value typed(const Json& json, std::string_view type) {
  constexpr std::string_view map_prefix = "map[string]";
  if (type.starts_with("[]")) {
    tmpl::List items;
    for (const Json& item : json.items()) items.push_back(typed(item, type.substr(2)));
    return json ? Value(std::move(items), {Kind::list, type}) : Value::nil({Kind::list, type});
  }
  if (type.starts_with(map_prefix)) {
    tmpl::Dict entries;
    for (const auto& [key, member] : json.members())
      entries.emplace(key, typed(member, type.substr(map_prefix.size())));
    return Value(std::move(entries), {Kind::dict, type});
  }
  if (type.starts_with('*') && !json) return Value::nil({Kind::nil, type});
  const std::string_view plain = type.substr(type.starts_with('*') ? 1 : 0);
  if (plain == "bool") return Value(json.boolean(), {Kind::boolean, type});
  if (plain == "int64") return Value(json.integer(), {Kind::integer, type});
  const auto* found =
      std::find_if(std::begin(structs), std::end(structs), [&](const Struct& s) { return s.type == plain; });
  if (found != std::end(structs)) return typed_struct(json, *found, type);
  return Value(json.is_string() || !json ? json.string() : json.dump(),
               {Kind::string, type});  // A quantity may be a number.
}

// As if it were written as JSON and read back.
Value untyped(const Value& given) {
  const Value value = tmpl::json_form(given);
  if (value.is_nil()) return Value::nil();
  if (value.kind() == Kind::boolean) return Value(value.boolean());
  if (value.kind() == Kind::integer) return Value(static_cast<double>(value.integer()));
  if (value.kind() == Kind::string) return Value(value.string());
  if (value.kind() == Kind::list) {
    tmpl::List items = value.list();
    for (Value& item : items) item = untyped(item);
    return Value(std::move(items));
  }
  tmpl::Dict entries =
      value.kind() == Kind::dict ? value.dict() : tmpl::Dict(value.fields().begin(), value.fields().end());
  for (auto& entry : entries) entry.second = untyped(entry.second);
  return Value(std::move(entries));
}

}  // namespace

Value hardware_summary(const Json& hardware) {
  const Json spec = hardware["spec"];
  Items devices;
  for (const Json& disk : spec["disks"].items()) devices.push_back(disk["device"]);
  return {tmpl::Fields{{"Disks", typed(Json(devices).unless_empty(), "[]string")},
                       {"Interfaces", typed(spec["interfaces"].unless_empty(), "[]tinkerbell.Interface")},
                       {"UserData", typed(spec["userData"], "string")},
                       {"Metadata", typed(spec["metadata"], "tinkerbell.HardwareMetadata")},
                       {"VendorData", typed(spec["vendorData"], "string")}},
          "workflow.templateHardwareData"};
}

Value hardware_document(const Json& hardware) {
  Members metadata = hardware["metadata"].to_members();
  std::erase_if(metadata, [](const auto& member) { return member.second.empty(); });
  Value document = Value::from_json(
      Json::object({{"apiVersion", hardware["apiVersion"]}, {"kind", hardware["kind"]}, {"metadata", metadata}}),
      tmpl::float_type);
  document.dict()["spec"] = untyped(hardware_spec(hardware));
  document.dict()["status"] = untyped(typed(hardware["status"], "tinkerbell.HardwareStatus"));
  return document;
}

Value hardware_spec(const Json& hardware) { return typed(hardware["spec"], "tinkerbell.HardwareSpec"); }

}  // namespace reckon::workflow_template
