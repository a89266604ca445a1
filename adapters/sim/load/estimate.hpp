// What a load will take of this machine, so that one that cannot fit is refused before it begins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace reckon::load {

struct Demand {
  std::string system;
  std::uint64_t objects = 0;               // The most that exist at once.
  double edits = 0;                        // After their creation: rate times duration, and one each for a fan-out.
  bool in_memory = true;                   // False with --cluster, where only the driver runs here.
  std::optional<std::uint64_t> retention;  // The operator's --retain-size, if it is given one.
};

// In bytes. They are reals, so that an absurd count cannot overflow them.
struct Estimate {
  double driver_memory = 0;  // With the in-memory cluster.
  double operator_memory = 0;
  double disk = 0;
};
Estimate estimate(const Demand& demand);

// What cannot be found out is left out, and refuses nothing.
struct Room {
  std::optional<std::uint64_t> memory;  // Available now, and within the limit of each cgroup above this process.
  std::optional<std::uint64_t> disk;
  std::string folder;  // Where `disk` was measured.
};
// `folder` is where the journal will be. `root` stands for "/", under which proc and sys are read.
Room room_here(const std::string& folder, const std::string& root = "/");

// One sentence with the estimate, the room and what would fit; or nothing, if the load fits.
std::optional<std::string> refusal(const Demand& demand, const Room& room);

}  // namespace reckon::load
