// The journal, for its one writer. docs/journal.md has the format.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "events/record.hpp"
#include "store/data_directory.hpp"
#include "store/error.hpp"

namespace reckon {

inline constexpr std::uint64_t minimum_retain_size = std::uint64_t{4} << 20U;

struct JournalOptions {
  std::string cluster;  // Any text that tells this cluster from others.
  // In bytes on disk. The checkpoint and the two newest segments are kept even if they alone exceed it.
  std::uint64_t retain_size = std::uint64_t{1} << 30U;
  Duration retain_for = 7 * 24h;
};

// A journal that could not be continued.
struct SetAside {
  std::string path;  // Where it is now.
  std::string reason;
};

// One thread at a time may use it, but for `size_bytes`.
class Journal {
 public:
  // Continues the directory's journal, or starts one. One that is damaged, newer or another cluster's is set aside.
  // Throws StoreError if the system refuses, and std::invalid_argument for a retention below the minimum.
  static Journal open(DataDirectory directory, JournalOptions options);
  Journal(Journal&& other) noexcept;
  ~Journal();  // Syncs.

  const std::optional<SetAside>& set_aside() const;
  const std::string& digest_key() const;
  std::uint64_t size_bytes() const;  // A close estimate, for the price of reading a variable.

  Seq last() const;  // The end of the last commit that succeeded.
  // In the order of the names. Throws StoreError, as it may after a failed commit.
  void read_checkpoint(const std::function<void(std::string_view name, const Json& value)>& visit) const;

  // Returns why the batch could not be written, if so; offer the same batch, perhaps grown, again later. Such a retry
  // opens the database again, so leave a pause. Without `sync` a batch survives the process but not the machine.
  // With it, so does all that came before. Throws std::logic_error unless the records follow `last`.
  std::optional<std::string> commit(const Batch& batch, bool sync);

  // Drops the segments that are wholly older than `retain_for`. Call it about once a minute. A failure here is
  // repaired or reported by the next commit.
  void expire(Instant now);

  // Whether damage has come to light since `open`. No commit succeeds then: exit, and the next `open` sets it aside.
  bool damaged() const;

 private:
  struct State;
  explicit Journal(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace reckon
