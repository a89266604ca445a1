#include "actors/workflow_template/tasks.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/image_name.hpp"
#include "actors/common/template/unicode.hpp"
#include "actors/workflow_template/yaml_fields.hpp"
#include "events/digest.hpp"

namespace reckon::workflow_template {
namespace {

constexpr std::size_t max_name_bytes = 199;

// ULIDs, which rise as those of one process do. They start with a digest of the seed, not with the time.
class Ids {
 public:
  explicit Ids(std::string_view seed) {
    const std::string hex = sha256_hex(seed);
    for (std::size_t i = 0; prefix_.size() < ulid_size - counter_size; i += 2)
      prefix_ += digits[std::stoul(hex.substr(i, 2), nullptr, 16) % 32];
  }

  std::string next() {
    std::string id = prefix_;
    for (std::size_t place = counter_size; place-- > 0;) id += digits[(count_ >> (5 * place)) % 32];
    ++count_;
    return id;
  }

 private:
  static constexpr std::string_view digits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
  static constexpr std::size_t ulid_size = 26;
  static constexpr std::size_t counter_size = 4;  // Enough for a task in each byte that a FieldReader reads.

  std::string prefix_ = "0";  // A ULID's first digit has only three bits.
  std::size_t count_ = 0;
};

Json unless_zero(std::int64_t number) { return number == 0 ? Json() : Json(number); }

class TaskReader {
 public:
  explicit TaskReader(std::string_view id_seed) : ids_(id_seed) {}

  Json status(const YamlNode& root) {
    Entries fields = read_.mapping(&root, "the template");
    read_name(root, fields, "the template");
    for (const char* unused : {"version", "id"}) read_.text(fields[unused], unused);
    Items tasks;
    std::set<std::string> names;
    for (const YamlNode* node : read_.sequence(fields["tasks"], "tasks")) {
      tasks.push_back(task(*node));
      check_unique(*node, tasks.back(), names, "two tasks");
    }
    if (tasks.empty()) root.refuse("the template has no tasks");
    return Json::object({{"agentID", tasks.front()["agentID"]},
                         {"globalTimeout", unless_zero(read_.integer(fields["global_timeout"], "global_timeout"))},
                         {"tasks", tasks}});
  }

 private:
  using Entries = FieldReader::Entries;

  Json task(const YamlNode& node) {
    Entries fields = read_.mapping(&node, "a task");
    const std::string id = ids_.next();
    const std::string name = read_name(node, fields, "a task");
    const std::string worker = read_.text(fields["worker"], "worker");
    if (worker.empty()) node.refuse("the task " + tmpl::excerpt(name) + " has no worker");
    Items actions;
    std::set<std::string> names;
    for (const YamlNode* item : read_.sequence(fields["actions"], "actions")) {
      actions.push_back(action(*item));
      check_unique(*item, actions.back(), names, "two actions of one task");
    }
    return Json::object({{"id", id},
                         {"name", name},
                         {"agentID", worker},
                         {"actions", actions},
                         {"volumes", read_.texts(fields["volumes"], "volumes")},
                         {"environment", read_.text_map(fields["environment"], "environment")}});
  }

  Json action(const YamlNode& node) {
    Entries fields = read_.mapping(&node, "an action");
    const std::string name = read_name(node, fields, "an action");
    const std::string image = read_.text(fields["image"], "image");
    if (const std::string_view flaw = image_name_flaw(image); !flaw.empty()) {
      node.refuse(
          fmt::format("the image {} of the action {} is invalid: {}", tmpl::excerpt(image), tmpl::excerpt(name), flaw));
    }
    for (const char* unused : {"on-timeout", "on-failure"}) read_.texts(fields[unused], unused);
    Entries namespaces = read_.mapping(fields["namespaces"], "namespaces");
    return Json::object({{"id", ids_.next()},
                         {"name", name},
                         {"image", image},
                         {"state", "PENDING"},
                         {"timeout", unless_zero(read_.integer(fields["timeout"], "timeout"))},
                         {"command", read_.texts(fields["command"], "command")},
                         {"volumes", read_.texts(fields["volumes"], "volumes")},
                         {"environment", read_.text_map(fields["environment"], "environment")},
                         {"pid", optional_text(fields, "pid")},
                         {"namespaces", Json::object({{"network", optional_text(namespaces, "network")},
                                                      {"pid", optional_text(namespaces, "pid")}})
                                            .unless_empty()}});
  }

  Json optional_text(Entries& fields, const char* key) { return Json(read_.text(fields[key], key)).unless_empty(); }

  std::string read_name(const YamlNode& owner, Entries& fields, std::string_view what) {
    std::string name = read_.text(fields["name"], "name");
    if (name.empty()) owner.refuse(fmt::format("{} has no name", what));
    if (name.size() > max_name_bytes)
      owner.refuse(fmt::format("the name {} is longer than {} bytes", tmpl::excerpt(name), max_name_bytes));
    return name;
  }

  static void check_unique(const YamlNode& node, const Json& read, std::set<std::string>& names,
                           std::string_view which) {
    if (!names.insert(read["name"].string()).second)
      node.refuse(fmt::format("{} are named {}", which, tmpl::excerpt(read["name"].str())));
  }

  FieldReader read_;
  Ids ids_;
};

}  // namespace

Json read_tasks(std::string_view yaml, std::string_view id_seed) {
  return TaskReader(id_seed).status(YamlTree(yaml).root());
}

}  // namespace reckon::workflow_template
