#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "events/record.hpp"
#include "store/error.hpp"

namespace reckon {

// A journal as it was at one moment, whatever its operator does afterwards. Takes no lock and writes nothing.
// Every call throws StoreError if the journal is unreadable. One thread at a time may use it; a visitor may call it.
class JournalReader {
 public:
  using Visit = std::function<bool(const Fact& record)>;  // Returns whether to go on.

  // `path` is a data directory, or a journal's own folder, such as one that was set aside.
  // Holds every file of the journal open, and raises the process's soft limit on open files to allow that.
  static JournalReader open(const std::string& path);
  JournalReader(JournalReader&& other) noexcept;
  ~JournalReader();

  const std::string& cluster() const;
  // The retained records. If there are none, `first` is one past `last`.
  Seq first() const;
  Seq last() const;

  // A retained record, or an older one that a retained decision saw. Otherwise null.
  Fact get(Seq seq) const;

  // These give retained records, in order.
  void scan(const Visit& visit, Seq from = Seq::none) const;
  // The kind may be in any letter case. An empty key stands for every record.
  void scan_object(const Key& object, const Visit& visit) const;
  std::vector<Seq> effects_of(Seq cause) const;  // Those that name it among their causes.

  void read_checkpoint(const std::function<void(std::string_view name, const Json& value)>& visit) const;

 private:
  struct State;
  explicit JournalReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace reckon
