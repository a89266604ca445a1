// The few file operations that the store does without RocksDB. Each throws StoreError if the system refuses.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace reckon {

// An open file, which is private to the user if this made it.
class File {
 public:
  File(const std::string& path, int open_flags);
  static File duplicate(int descriptor, std::string name);
  File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  std::uint64_t size() const;                        // Zero for a pipe.
  std::string_view read(std::string& buffer) const;  // The next bytes, as many as fit and are there; none at the end.
  void append(std::string_view bytes) const;
  void overwrite(std::string_view bytes) const;  // From the file's start.
  void sync() const;
  bool try_lock() const;  // The lock ends with this object, or with the process.
  // Opens this file again, even after it was deleted.
  std::string lasting_path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  File(int descriptor, std::string path) : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_;
};

bool path_exists(const std::string& path);
bool is_directory(const std::string& path);
std::map<std::string, std::uint64_t> list_directory(const std::string& path);  // Names, and the sizes of files.
std::optional<std::string> read_small_file(const std::string& path);           // Nothing if there is no such file.

void make_directories(const std::string& path);
void remove_tree(const std::string& path);

// These two are atomic, and durable when they return.
void replace_file(const std::string& path, std::string_view bytes);
void rename_path(const std::string& from, const std::string& to);

}  // namespace reckon
