#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace reckon {

// Why a data directory or a journal cannot be used. The message is whole, and meant for the user.
class StoreError : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t {
    system,   // The operating system refused: no space, no permission, no such directory.
    locked,   // Another process has the data directory.
    foreign,  // The directory is not reckon's, or the journal is another cluster's.
    newer,    // The journal's format is a later one than this build knows.
    damaged,
  };

  StoreError(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  static StoreError damage(const std::string& what) { return {Cause::damaged, "the journal is damaged: " + what}; }

  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

}  // namespace reckon
