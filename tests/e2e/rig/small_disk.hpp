// A file system of a few megabytes, which a test can fill.
#pragma once

#include <string>

#include "tests/e2e/rig/files.hpp"

namespace reckon::rig {

// A tmpfs that only this thread and the processes it starts can see, so that it cannot outlive them.
class SmallDisk {
 public:
  SmallDisk();
  ~SmallDisk();

  const std::string& refusal() const { return refusal_; }  // Why it could not be mounted; empty if it was.
  std::string operator/(const std::string& name) const { return folder_ / name; }

  void fill() const;
  void make_room() const;

 private:
  Folder folder_;
  std::string refusal_;
};

}  // namespace reckon::rig
