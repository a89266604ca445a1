#include "store/data_directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "store/folder.hpp"

namespace reckon {
namespace {

constexpr std::size_t digest_key_bytes = 32;
constexpr Duration lock_poll = 20ms;
const char* const lock_name = "reckon.lock";

// The lock file is the first thing that reckon makes, so it marks the directory. A journal does too, in case someone
// has tidied the lock away.
void refuse_if_foreign(const std::string& path) {
  auto entries = list_directory(path);
  if (entries.contains(lock_name) || JournalFolder::inside(path).is_marked()) return;
  entries.erase("lost+found");
  if (entries.empty()) return;
  throw StoreError(
      StoreError::Cause::foreign,
      fmt::format("{} is not a reckon data directory: it holds foreign files, such as {}; use an empty one", path,
                  Json(entries.begin()->first).dump()));
}

File take_lock(const std::string& path, Duration patience) {
  File lock(path + "/" + lock_name, O_RDWR | O_CREAT);
  for (Duration waited{}; !lock.try_lock(); waited += lock_poll) {
    if (waited >= patience) {
      throw StoreError(StoreError::Cause::locked,
                       fmt::format("the data directory {} is locked by another reckon process", path));
    }
    std::this_thread::sleep_for(lock_poll);
  }
  return lock;
}

// Best effort: the root of a volume may belong to someone else. The kubelet widens modes at each mount for `fsGroup`.
void make_private(const std::string& path) {
  ::chmod(path.c_str(), 0700);
  ::chmod(JournalFolder::inside(path).path().c_str(), 0700);
  ::chmod((path + "/digest.key").c_str(), 0600);
}

std::string load_digest_key(const std::string& path) {
  std::string key = read_small_file(path).value_or("");
  if (key.size() == digest_key_bytes) return key;
  key.resize(digest_key_bytes);
  if (::getentropy(key.data(), key.size()) != 0) {
    throw StoreError(StoreError::Cause::system, "the system gave no random bytes for " + path);
  }
  replace_file(path, key);
  return key;
}

}  // namespace

DataDirectory DataDirectory::open(const std::string& path, Duration patience) {
  ::umask(077);
  make_directories(path);
  refuse_if_foreign(path);
  File lock = take_lock(path, patience);
  make_private(path);
  return {path, std::move(lock)};
}

DataDirectory::DataDirectory(std::string path, File lock)
    : path_(std::move(path)), lock_(std::move(lock)), digest_key_(load_digest_key(path_ + "/digest.key")) {}

}  // namespace reckon
