#include "adapters/sim/load/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "adapters/sim/load/report/figures.hpp"

namespace reckon::load {
namespace {

namespace fs = std::filesystem;

constexpr double kib = 0x1p10, mib = 0x1p20;

// In KiB. An object's is the slope between bursts of two sizes, rounded up. An edit is taken to journal most of that.
struct Cost {
  std::string_view system;
  double driver, operator_memory, journal;  // For an object.
  double journal_for_edit;
};

// The dearest is last, and stands for a system that is not named here.
constexpr auto costs = std::to_array<Cost>({{"workspaces", 30, 10, 11, 7},
                                            {"tensorboard", 38, 18, 4, 3},
                                            {"tinkerbell", 14, 16, 3, 2},
                                            {"devworkspace", 155, 60, 22, 15}});

constexpr double driver_at_rest = 48 * mib, operator_at_rest = 64 * mib, journal_at_rest = 16 * mib;
constexpr double driver_for_remote_object = 4 * kib;
constexpr double default_retention = 1024 * mib;
// Retention spares the checkpoint, which holds each object once and takes twice that between compactions.
constexpr double checkpoint_share = 0.5;

const Cost& cost_of(std::string_view system) {
  return *std::find_if(costs.begin(), costs.end() - 1, [&](const Cost& cost) { return cost.system == system; });
}

// The number that follows `name` at the start of a line; with no name, the number that starts the file.
std::optional<std::uint64_t> number_in(const fs::path& path, std::string_view name = {}) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name)) continue;
    std::uint64_t number = 0;
    if (std::istringstream(line.substr(name.size())) >> number) return number;
    break;
  }
  return std::nullopt;
}

void narrow(std::optional<std::uint64_t>& room, std::optional<std::uint64_t> limit) {
  if (limit) room = std::min(room.value_or(*limit), *limit);
}

// Where each version of cgroups keeps a group's memory.
struct Hierarchy {
  std::string_view marker;  // In /proc/self/cgroup, before the group's path.
  std::string_view mount, limit, usage, droppable;
};
constexpr auto hierarchies = std::to_array<Hierarchy>(
    {{"0::", "sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "},
     {":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file "}});

std::optional<std::uint64_t> room_in_group(const fs::path& group, const Hierarchy& hierarchy) {
  const std::optional<std::uint64_t> limit = number_in(group / hierarchy.limit);
  if (!limit) return std::nullopt;
  const std::uint64_t usage = number_in(group / hierarchy.usage).value_or(0);
  const std::uint64_t held = usage - std::min(usage, number_in(group / "memory.stat", hierarchy.droppable).value_or(0));
  return *limit - std::min(*limit, held);
}

std::optional<std::uint64_t> memory_room(const fs::path& root) {
  std::optional<std::uint64_t> room = number_in(root / "proc/meminfo", "MemAvailable:");
  if (room) *room *= 1024;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const Hierarchy& hierarchy : hierarchies) {
      const std::size_t found = line.find(hierarchy.marker);
      if (found == std::string::npos) continue;
      fs::path group = root / hierarchy.mount;
      narrow(room, room_in_group(group, hierarchy));
      for (const fs::path& part : fs::path(line.substr(found + hierarchy.marker.size())).relative_path())
        narrow(room, room_in_group(group /= part, hierarchy));
    }
  }
  return room;
}

bool fits(double need, std::optional<std::uint64_t> room) { return !room || need <= static_cast<double>(*room); }

bool fits(const Demand& demand, const Room& room) {
  const Estimate need = estimate(demand);
  return fits(need.driver_memory + need.operator_memory, room.memory) && fits(need.disk, room.disk);
}

std::string bytes(double amount) { return format_quantity(amount, Unit::bytes); }
std::string amount(double count) { return format_quantity(std::floor(count), Unit::number); }

// `demand` does not fit.
std::string what_would_fit(const Demand& demand, const Room& room) {
  Demand smaller = demand;
  smaller.edits = 0;
  if (fits(smaller, room)) return "fewer edits would fit: lower the rate or the duration";
  std::uint64_t fitting = 0;
  for (std::uint64_t too_many = demand.objects; too_many - fitting > 1;) {
    smaller.objects = fitting + (too_many - fitting) / 2;
    (fits(smaller, room) ? fitting : too_many) = smaller.objects;
  }
  return fitting == 0 ? "no load would fit" : fmt::format("about {} would fit", amount(static_cast<double>(fitting)));
}

}  // namespace

Estimate estimate(const Demand& demand) {
  const auto objects = static_cast<double>(demand.objects);
  if (!demand.in_memory) return {.driver_memory = driver_at_rest + objects * driver_for_remote_object};
  const Cost& cost = cost_of(demand.system);
  const double population = objects * cost.journal * kib;
  const double history = population + demand.edits * cost.journal_for_edit * kib;
  const double retained = demand.retention ? static_cast<double>(*demand.retention) : default_retention;
  return {.driver_memory = driver_at_rest + objects * cost.driver * kib,
          .operator_memory = operator_at_rest + objects * cost.operator_memory * kib,
          .disk = journal_at_rest + std::min(history, retained + population * checkpoint_share)};
}

Room room_here(const std::string& folder, const std::string& root) {
  Room room{.memory = memory_room(root), .folder = folder};
  // The folder may be yet to be made.
  std::error_code error;
  fs::path existing = fs::absolute(folder, error);
  while (existing.has_relative_path() && !fs::exists(existing, error)) existing = existing.parent_path();
  const fs::space_info space = fs::space(existing, error);
  if (!error) room.disk = space.available;
  return room;
}

std::optional<std::string> refusal(const Demand& demand, const Room& room) {
  if (fits(demand, room)) return std::nullopt;
  const Estimate need = estimate(demand);
  const std::string load = fmt::format("{} objects of {}", amount(static_cast<double>(demand.objects)), demand.system);
  if (const double memory = need.driver_memory + need.operator_memory; !fits(memory, room.memory)) {
    const std::string parts = fmt::format(" ({} for the operator, {} for the in-memory cluster)",
                                          bytes(need.operator_memory), bytes(need.driver_memory));
    return fmt::format("{} need an estimated {} of memory{}, and {} is available; {}", load, bytes(memory),
                       demand.in_memory ? parts : "", bytes(static_cast<double>(*room.memory)),
                       what_would_fit(demand, room));
  }
  return fmt::format("{}{} need an estimated {} of disk for the journal, and {} has {} free; {}", load,
                     demand.edits >= 1 ? fmt::format(" and {} edits", amount(demand.edits)) : "", bytes(need.disk),
                     room.folder, bytes(static_cast<double>(*room.disk)), what_would_fit(demand, room));
}

}  // namespace reckon::load
