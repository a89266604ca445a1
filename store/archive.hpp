#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/reader.hpp"

namespace reckon {

enum class Direction : std::uint8_t { forwards, backwards };

// What JournalReader needs of a place that holds records: a journal's folder, or a capture.
// Objects go by their names in the index, which `keys::object_name` makes.
class Archive {
 public:
  struct Summary {
    std::string cluster;
    Seq first{};
    Seq last{};
    std::uint64_t size = 0;
    Json capture_header;
    std::string cut_short;
  };
  using Visit = JournalReader::Visit;

  virtual ~Archive() = default;

  virtual const Summary& summary() const = 0;
  virtual Fact get(Seq seq) const = 0;
  virtual void scan(Seq from, Direction direction, const Visit& visit) const = 0;
  virtual void scan_object(const std::string& name, Seq from, Direction direction, const Visit& visit) const = 0;
  virtual std::vector<Seq> effects_of(Seq cause) const = 0;
  // The records whose time is before their predecessor's, ascending.
  virtual std::vector<Seq> clock_resets() const = 0;
  // Up to `most` names of objects, ascending from `from`.
  virtual std::vector<std::string> names_from(const std::string& from, std::size_t most) const = 0;
  virtual void read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const = 0;
};

// `path` is a data directory or a journal's folder.
std::unique_ptr<Archive> open_journal_archive(const std::string& path);

}  // namespace reckon
