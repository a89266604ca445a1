#pragma once

#include <cstddef>
#include <string>
#include <utility>

namespace reckon {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

// Returns `result`, or throws std::system_error for `errno` if it is negative.
int checked(int result, const char* what);

// Reads a whole file or pipe of at most `limit_mib`. Throws ConfigError.
std::string read_config_file(const std::string& path, std::size_t limit_mib);

// The variable's value; empty if it is not set.
std::string environment(const char* name);

std::string temporary_directory();  // $TMPDIR, or /tmp.

}  // namespace reckon
