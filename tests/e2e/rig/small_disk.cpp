#include "tests/e2e/rig/small_disk.hpp"

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "tests/e2e/rig/wait.hpp"

namespace reckon::rig {

SmallDisk::SmallDisk() {
  const bool mounted = unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
                       mount("tmpfs", folder_.path().c_str(), "tmpfs", 0, "size=32m") == 0;
  if (!mounted) refusal_ = "cannot mount a tmpfs: " + std::generic_category().message(errno);
}

SmallDisk::~SmallDisk() {
  if (refusal_.empty()) umount2(folder_.path().c_str(), MNT_DETACH);
}

void SmallDisk::fill() const {
  if (!refusal_.empty()) throw RigError(refusal_);  // Or this would fill a real disk.
  const std::string page(4096, 'x');
  std::ofstream ballast(folder_ / "ballast", std::ios::app);
  while (ballast) ballast << page << std::flush;
}

void SmallDisk::make_room() const { unlink((folder_ / "ballast").c_str()); }

}  // namespace reckon::rig
