#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "events/time.hpp"

namespace reckon {

// The operator's state at one moment.
struct Vitals {
  bool leading = false;
  bool journal_writable = true;
  bool in_contact = false;  // Whether the API server answers, and every watch is open or about to be.
  std::size_t actors = 0;
  std::size_t objects = 0;
  std::size_t waiting_actors = 0;  // Those with inputs that they have not decided on: the depth of the mailboxes.
  std::size_t deciding_actors = 0;
  std::size_t open_effects = 0;
  std::uint64_t journal_bytes = 0;
  std::uint64_t journal_records = 0;
};

// Hears of what happens, for metrics and benchmarks. Called on the loop's thread; the default ignores it all.
class Telemetry {
 public:
  enum class Verdict : std::uint8_t { success, error, requeue_after };

  virtual ~Telemetry() = default;

  virtual void woken(std::string_view /*kind*/) {}
  virtual void decided(std::string_view /*kind*/, Verdict /*verdict*/, Duration /*waited*/, Duration /*took*/) {}
  virtual void write_sent(Duration /*since_event*/) {}
  virtual void committed(bool /*synced*/, Duration /*took*/) {}
  virtual void requested(std::string_view /*method*/, int /*code*/) {}
  virtual void listed(std::string_view /*source*/) {}
};

}  // namespace reckon
