#include "store/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "store/error.hpp"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t small_file_bytes = 65536;

[[noreturn]] void fail(std::string_view action, const std::string& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw StoreError(StoreError::Cause::system, fmt::format("cannot {} {}: {}", action, path, error.message()));
}

}  // namespace

File::File(const std::string& path, int open_flags)
    : path_(path), descriptor_(::open(path.c_str(), open_flags | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) fail("open", path_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::duplicate(int descriptor, std::string name) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) fail("open", name);
  return {copy, std::move(name)};
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail("read", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

std::string_view File::read(std::string& buffer) const {
  const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
  if (count < 0) fail("read", path_);
  return {buffer.data(), static_cast<std::size_t>(count)};
}

void File::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void File::overwrite(std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(done));
    if (written < 0) fail("write", path_);
    done += static_cast<std::size_t>(written);
  }
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) fail("sync", path_);
}

bool File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock", path_);
  return false;
}

bool path_exists(const std::string& path) {
  std::error_code error;
  const bool found = fs::exists(path, error);
  if (error) fail("read", path, error);
  return found;
}

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::map<std::string, std::uint64_t> list_directory(const std::string& path) {
  std::map<std::string, std::uint64_t> sizes;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code no_size;  // A folder, or a file that has just been removed.
    const std::uint64_t size = entry->file_size(no_size);
    sizes[entry->path().filename().string()] = no_size ? 0 : size;
  }
  if (error) fail("read the directory", path, error);
  return sizes;
}

std::optional<std::string> read_small_file(const std::string& path) {
  if (!path_exists(path)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(small_file_bytes, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!file.is_open() || file.bad()) fail("read", path);
  return bytes.substr(0, static_cast<std::size_t>(file.gcount()));
}

void make_directories(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create the directory", path, error);
}

void remove_tree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) fail("remove", path, error);
}

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string draft = path + ".new";
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file.overwrite(bytes);
  file.sync();
  rename_path(draft, path);
}

void rename_path(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail("rename", from);
  File(fs::path(to).parent_path().string(), O_RDONLY | O_DIRECTORY).sync();
}

}  // namespace reckon
