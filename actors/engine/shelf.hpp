#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "events/record.hpp"

namespace reckon {

// Where a fact is on the shelf. The default is nowhere.
struct Place {
  std::uint32_t index = 0;

  explicit operator bool() const { return index != 0; }
  bool operator==(const Place&) const = default;
};

// Holds all the facts that are true now. Those in recent use are at hand. The rest are compressed against a model of
// their kind, which leaves little more than their names: one Workspace's StatefulSet is much like the next one's.
class Shelf {
 public:
  static constexpr std::size_t default_bytes_at_hand = std::size_t{1} << 20U;

  explicit Shelf(std::size_t bytes_at_hand = default_bytes_at_hand);
  ~Shelf();

  Place put(Fact fact);
  Fact get(Place place);     // An equal fact, though perhaps not the same one. Null for nowhere.
  void remove(Place place);  // The place is then given to another fact.
  Place share(Place place);  // The fact stays for one more `remove`.

  std::size_t compressed_bytes() const { return compressed_bytes_; }

 private:
  struct Slot {
    Fact fact;                           // While it is at hand.
    std::unique_ptr<char[]> compressed;  // NOLINT(*-avoid-c-arrays): a string would double the size of a slot.
    std::uint32_t compressed_size = 0;
    std::uint32_t size = 0;
  };
  struct Use {
    Place place;
    Seq seq;  // Tells whether the place still has that fact.
  };
  struct Sort {
    std::uint16_t model = 0;
    int models = 0;
    int misfits = 0;
  };
  struct Compressor;

  void keep_at_hand(Place place, Fact fact);
  void put_away(Slot& slot);
  void compress(Slot& slot);
  Fact expand(const Slot& slot) const;

  std::size_t bytes_at_hand_;
  std::deque<Slot> slots_;
  std::vector<Place> free_;
  std::unordered_multiset<std::uint32_t> shared_;
  std::deque<Use> uses_;  // Oldest first.
  std::size_t used_bytes_ = 0;
  std::size_t compressed_bytes_ = 0;
  std::map<std::string, Sort, std::less<>> sorts_;
  std::vector<std::string> models_;
  std::unique_ptr<Compressor> compressor_;
};

}  // namespace reckon
