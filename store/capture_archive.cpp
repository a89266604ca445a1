#include "store/capture_archive.hpp"

#include <zstd.h>

#include <algorithm>
#include <new>

#include "store/contents.hpp"
#include "store/keys.hpp"

namespace reckon {
namespace {

constexpr std::size_t block_bytes = 128 << 10;
constexpr std::size_t most_recent_blocks = 64;

// Our own bytes fail only for want of memory.
std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw std::bad_alloc();
  return result;
}

std::string compressed(const std::string& bytes) {
  std::string room(ZSTD_compressBound(bytes.size()), '\0');
  return room.substr(0, checked(ZSTD_compress(room.data(), room.size(), bytes.data(), bytes.size(), 1)));
}

}  // namespace

bool CaptureArchive::add(const Record& record, bool on_timeline) {
  if (find(record.seq) != nullptr || (on_timeline && record.seq <= summary_.last)) return false;
  if (open_block_.size() >= block_bytes) blocks_.push_back(compressed(std::exchange(open_block_, {})));
  const Json encoded = encode(record);
  const Place place{static_cast<std::uint32_t>(blocks_.size()), static_cast<std::uint32_t>(open_block_.size()),
                    static_cast<std::uint32_t>(encoded.bytes().size())};
  open_block_ += encoded.bytes();
  if (!on_timeline) return seen_.emplace(record.seq, place).second;

  timeline_.push_back(record.seq);
  places_.push_back(place);
  summary_.first = timeline_.front();
  summary_.last = record.seq;
  summary_.size = timeline_.size();
  if (!record.object.empty()) objects_[keys::object_name(record.object)].push_back(record.seq);
  for (const Seq cause : record.causes) causes_.emplace_back(cause, record.seq);
  if (std::exchange(latest_time_, record.time) > record.time) clock_resets_.push_back(record.seq);
  return true;
}

void CaptureArchive::close(const Json& header, std::string cut_short) {
  summary_.cluster = header["cluster"].string();
  summary_.capture_header = header;
  summary_.cut_short = std::move(cut_short);
  std::sort(causes_.begin(), causes_.end());
}

const CaptureArchive::Place* CaptureArchive::find(Seq seq) const {
  const auto found = std::lower_bound(timeline_.begin(), timeline_.end(), seq);
  if (found != timeline_.end() && *found == seq) return &places_[static_cast<std::size_t>(found - timeline_.begin())];
  const auto seen = seen_.find(seq);
  return seen != seen_.end() ? &seen->second : nullptr;
}

const std::string& CaptureArchive::unpacked(std::uint32_t block) const {
  if (block == blocks_.size()) return open_block_;
  if (const auto found = recent_blocks_.find(block); found != recent_blocks_.end()) return found->second;
  if (recent_blocks_.size() == most_recent_blocks) recent_blocks_.clear();
  const std::string& packed = blocks_[block];
  std::string bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  checked(ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()));
  return recent_blocks_[block] = std::move(bytes);
}

Fact CaptureArchive::get(Seq seq) const {
  const Place* place = find(seq);
  if (place == nullptr) return nullptr;
  return decode_stored(seq, std::string_view(unpacked(place->block)).substr(place->offset, place->size));
}

void CaptureArchive::visit_all(const std::vector<Seq>& seqs, Seq from, Direction direction, const Visit& visit) const {
  if (direction == Direction::forwards) {
    for (auto seq = std::lower_bound(seqs.begin(), seqs.end(), from); seq != seqs.end(); ++seq) {
      if (!visit(get(*seq))) return;
    }
    return;
  }
  for (auto seq = std::upper_bound(seqs.begin(), seqs.end(), from); seq != seqs.begin();) {
    if (!visit(get(*--seq))) return;
  }
}

void CaptureArchive::scan(Seq from, Direction direction, const Visit& visit) const {
  visit_all(timeline_, from, direction, visit);
}

void CaptureArchive::scan_object(const std::string& name, Seq from, Direction direction, const Visit& visit) const {
  if (const auto found = objects_.find(name); found != objects_.end()) visit_all(found->second, from, direction, visit);
}

std::vector<Seq> CaptureArchive::effects_of(Seq cause) const {
  std::vector<Seq> effects;
  auto pair = std::lower_bound(causes_.begin(), causes_.end(), std::pair(cause, Seq::none));
  for (; pair != causes_.end() && pair->first == cause; ++pair) effects.push_back(pair->second);
  return effects;
}

std::vector<std::string> CaptureArchive::names_from(const std::string& from, std::size_t most) const {
  std::vector<std::string> names;
  for (auto object = objects_.lower_bound(from); object != objects_.end() && names.size() < most; ++object) {
    names.push_back(object->first);
  }
  return names;
}

}  // namespace reckon
