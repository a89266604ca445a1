#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "store/archive.hpp"

namespace reckon {

// The records of a capture. They stay in memory, since a pipe cannot be read twice, but in compressed blocks.
class CaptureArchive final : public Archive {
 public:
  // Returns false, and adds nothing, if the position is taken or is not after the timeline's last.
  bool add(const Record& record, bool on_timeline);
  void close(const Json& header, std::string cut_short);

  const Summary& summary() const override { return summary_; }
  Fact get(Seq seq) const override;
  void scan(Seq from, Direction direction, const Visit& visit) const override;
  void scan_object(const std::string& name, Seq from, Direction direction, const Visit& visit) const override;
  std::vector<Seq> effects_of(Seq cause) const override;
  std::vector<Seq> clock_resets() const override { return clock_resets_; }
  std::vector<std::string> names_from(const std::string& from, std::size_t most) const override;
  void read_checkpoint(const std::function<void(std::string_view, const Json&)>& /*visit*/) const override {}

 private:
  struct Place {
    std::uint32_t block;
    std::uint32_t offset;
    std::uint32_t size;
  };

  const Place* find(Seq seq) const;
  const std::string& unpacked(std::uint32_t block) const;
  void visit_all(const std::vector<Seq>& seqs, Seq from, Direction direction, const Visit& visit) const;

  Summary summary_{.first = next(Seq::none)};
  std::vector<std::string> blocks_;
  std::string open_block_;  // Follows them, and is not compressed.
  mutable std::unordered_map<std::uint32_t, std::string> recent_blocks_;

  std::vector<Seq> timeline_;
  std::vector<Place> places_;  // Of the timeline's records.
  std::map<Seq, Place> seen_;
  std::map<std::string, std::vector<Seq>> objects_;
  std::vector<std::pair<Seq, Seq>> causes_;  // With their effects.
  std::vector<Seq> clock_resets_;
  Instant latest_time_ = Instant::min();
};

}  // namespace reckon
