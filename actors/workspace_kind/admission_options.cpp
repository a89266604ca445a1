#include "actors/workspace_kind/admission_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "actors/common/equivalence.hpp"
#include "actors/common/validation.hpp"
#include "actors/workspace_kind/usage.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

using ById = std::map<std::string_view, Json>;

ById by_id(const Json& list) {
  ById index;
  for (const Json& item : list.items()) index[item["id"].str()] = item;
  return index;
}

// One of a kind's two lists of options, before and after the request.
struct Options {
  Options(const AdmissionRequest& request, std::string_view at)
      : path(at),
        before(by_id(request.old_object.get(at)["values"])),
        after(by_id(request.object.get(at)["values"])),
        default_id(request.object.get(at).get("spawner.default").str()) {}

  std::string path_of(std::string_view id) const { return subscript(path + ".values", id); }

  // Whether the option is new, gone, or different in that member.
  bool differs(std::string_view id, std::string_view member) const {
    return !before.contains(id) || !after.contains(id) || !equivalent(before.at(id)[member], after.at(id)[member]);
  }

  std::string path;
  ById before;
  ById after;
  std::string_view default_id;
};

void check_default(const Options& options, Verdict& verdict) {
  if (options.after.contains(options.default_id)) return;
  refuse(verdict, options.path + ".spawner.default", "there is no option " + cite(options.default_id));
}

void check_image_ports(const Json& image, const std::string& path, const ById& kind_ports, Verdict& verdict) {
  std::set<std::int64_t> numbers;
  for (const Json& port : image.get("spec.ports").items()) {
    const std::string_view id = port["id"].str();
    const std::string port_path = subscript(path + ".spec.ports", id);
    if (const std::int64_t number = port["port"].integer(); !numbers.insert(number).second) {
      refuse(verdict, port_path + ".port", fmt::format("another port of this image already has the number {}", number));
    }
    if (!kind_ports.contains(id)) refuse(verdict, port_path + ".id", "spec.podTemplate.ports has no port " + cite(id));
  }
}

// Follows each redirect once, so that a loop is reported once: at the redirect that closes it.
void check_redirects(const Options& options, Verdict& verdict) {
  std::map<std::string_view, std::string_view> reached_from;
  for (const auto& [start, unused] : options.after) {
    for (std::string_view id = start; reached_from.emplace(id, start).second;) {
      const Json redirect = options.after.at(id)["redirect"];
      if (!redirect) break;
      const std::string_view target = redirect["to"].str();
      const std::string path = options.path_of(id) + ".redirect.to";
      if (!options.after.contains(target)) {
        refuse(verdict, path, "there is no option " + cite(target));
        break;
      }
      if (reached_from.contains(target) && reached_from.at(target) == start) {
        refuse(verdict, path, fmt::format("the redirect to {} leads back to {}", cite(target), cite(id)));
      }
      id = target;
    }
  }
}

bool redirects_may_differ(const Options& options) {
  return options.before.size() != options.after.size() ||
         std::any_of(options.after.begin(), options.after.end(),
                     [&](const auto& option) { return options.differs(option.first, "redirect"); });
}

template <class CountUsers>
void check_options(const Options& options, const CountUsers& count_users, Verdict& verdict) {
  check_default(options, verdict);
  if (redirects_may_differ(options)) check_redirects(options, verdict);
  for (const auto& [id, unused] : options.before) {
    const std::int64_t users = options.differs(id, "spec") ? count_users(id) : 0;
    if (users <= 0) continue;
    refuse(verdict, options.path_of(id),
           fmt::format("the option {} must {} while Workspaces use it ({} now); redirect it to a new one instead",
                       cite(id), options.after.contains(id) ? "keep its spec" : "stay", users));
  }
}

}  // namespace

void check_kind_options(const AdmissionRequest& request, bool new_ports, Lookup& lookup, Verdict& verdict) {
  std::optional<Json> tally;
  const auto count = [&](const std::string& counter) {
    if (!tally) tally = lookup.tally(Key("WorkspaceKind", "", object_name(request.object)));
    return (*tally)[counter].integer();
  };
  const Options images(request, "spec.podTemplate.options.imageConfig");
  const Options pods(request, "spec.podTemplate.options.podConfig");
  const auto image_users = [&](std::string_view id) { return count(image_counter(id)); };
  const auto pod_users = [&](std::string_view id) { return count(pod_counter(id)); };
  check_options(images, image_users, verdict);
  check_options(pods, pod_users, verdict);

  const ById ports = by_id(request.object.get("spec.podTemplate.ports"));
  for (const auto& [id, image] : images.after) {
    if (new_ports || images.differs(id, "spec")) check_image_ports(image, images.path_of(id), ports, verdict);
  }
}

}  // namespace reckon
