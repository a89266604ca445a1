// What the annotations of one labelled object ask for.
#pragma once

#include <cstdint>
#include <string>

#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::int64_t default_access_mode = 0640;

struct Mount {
  std::string origin;  // "Secret NAME"
  Json volume;
  Json projection;  // How it would be part of a projected volume. Null unless it is mounted as a whole folder of files.
  Items mounts;
  Json env_from;
  std::string problem;
};

// An unknown `mount-as` asks for nothing.
Mount mount_of(const Json& labelled);

}  // namespace reckon::devworkspace
