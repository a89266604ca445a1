#include "actors/engine/shelf.hpp"

#include <lz4.h>

#include <cassert>
#include <cstring>

#include "events/packing.hpp"

namespace reckon {
namespace {

// The first fact of a sort may be an odd one, so another becomes the model after this many that compress badly.
constexpr int misfits_for_new_model = 64;
constexpr int max_models_of_a_sort = 8;
constexpr std::size_t max_model_bytes = 16 << 10;
constexpr std::size_t smallest_record_bytes = sizeof(Record);

std::size_t weight_of(const Record& record) { return 2 * sizeof(Record) + record.body.bytes().size(); }

// An observation's source, or else the kind of the sender and the word that its topic starts with.
std::string sort_of(const Record& record) {
  if (record.type == RecordType::observation || record.type == RecordType::answer) return record.topic;
  return std::string(record.object.kind()) + ' ' + record.topic.substr(0, record.topic.find_first_of(":/"));
}

int as_int(std::size_t size) { return static_cast<int>(size); }

}  // namespace

struct Shelf::Compressor {
  Compressor() { LZ4_initStream(&stream, sizeof stream); }

  LZ4_stream_t stream{};
  std::string output;
};

Shelf::Shelf(std::size_t bytes_at_hand) : bytes_at_hand_(bytes_at_hand), slots_(1) {}
Shelf::~Shelf() = default;

Place Shelf::put(Fact fact) {
  if (free_.empty()) {
    free_.push_back({static_cast<std::uint32_t>(slots_.size())});
    slots_.emplace_back();
  }
  const Place place = free_.back();
  free_.pop_back();
  keep_at_hand(place, std::move(fact));
  return place;
}

Fact Shelf::get(Place place) {
  const Slot& slot = slots_[place.index];
  if (slot.fact || !place) return slot.fact;
  Fact fact = expand(slot);
  keep_at_hand(place, fact);
  return fact;
}

Place Shelf::share(Place place) {
  shared_.insert(place.index);
  return place;
}

void Shelf::remove(Place place) {
  if (!place || shared_.extract(place.index)) return;
  Slot& slot = slots_[place.index];
  assert((slot.fact || slot.compressed) && "a place was given up twice");
  if (slot.fact) used_bytes_ -= weight_of(*slot.fact);
  compressed_bytes_ -= slot.compressed_size;
  slot = {};
  free_.push_back(place);
}

void Shelf::keep_at_hand(Place place, Fact fact) {
  used_bytes_ += weight_of(*fact);
  uses_.push_back({place, fact->seq});
  slots_[place.index].fact = std::move(fact);
  while (used_bytes_ > bytes_at_hand_ || uses_.size() > bytes_at_hand_ / smallest_record_bytes) {
    Slot& oldest = slots_[uses_.front().place.index];
    if (oldest.fact && oldest.fact->seq == uses_.front().seq) put_away(oldest);
    uses_.pop_front();
  }
}

void Shelf::put_away(Slot& slot) {
  if (!slot.compressed) compress(slot);
  used_bytes_ -= weight_of(*slot.fact);
  slot.fact = nullptr;
}

// The result is the number of the model, and an LZ4 block that has the model as its dictionary.
void Shelf::compress(Slot& slot) {
  const Json encoded = encode(*slot.fact);
  const std::string_view bytes = encoded.bytes();
  Sort& sort = sorts_[sort_of(*slot.fact)];
  if (sort.models == 0 || (sort.misfits >= misfits_for_new_model && sort.models < max_models_of_a_sort)) {
    sort = {.model = static_cast<std::uint16_t>(models_.size()), .models = sort.models + 1};
    models_.emplace_back(bytes.substr(0, max_model_bytes));
  }
  if (!compressor_) compressor_ = std::make_unique<Compressor>();
  std::string& output = compressor_->output;
  output.resize(std::max<std::size_t>(output.size(), LZ4_compressBound(as_int(bytes.size()))));
  const std::string& model = models_[sort.model];
  LZ4_loadDict(&compressor_->stream, model.data(), as_int(model.size()));
  const auto size = static_cast<std::size_t>(LZ4_compress_fast_continue(
      &compressor_->stream, &bytes.front(), output.data(), as_int(bytes.size()), as_int(output.size()), 1));
  assert(size > 0);
  if (3 * size > bytes.size() && sort.misfits < misfits_for_new_model) ++sort.misfits;

  slot.compressed = std::make_unique_for_overwrite<char[]>(sizeof sort.model + size);  // NOLINT(*-avoid-c-arrays)
  std::memcpy(slot.compressed.get(), &sort.model, sizeof sort.model);
  std::memcpy(slot.compressed.get() + sizeof sort.model, output.data(), size);
  slot.compressed_size = static_cast<std::uint32_t>(size);
  slot.size = static_cast<std::uint32_t>(bytes.size());
  compressed_bytes_ += size;
}

Fact Shelf::expand(const Slot& slot) const {
  assert(slot.compressed && "a place was used after it was given up");
  std::uint16_t number = 0;
  std::memcpy(&number, slot.compressed.get(), sizeof number);
  const std::string& model = models_[number];
  return std::make_shared<const Record>(decode_record(Packer::in_place(slot.size, [&](char* bytes) {
    [[maybe_unused]] const int size =
        LZ4_decompress_safe_usingDict(slot.compressed.get() + sizeof number, bytes, as_int(slot.compressed_size),
                                      as_int(slot.size), model.data(), as_int(model.size()));
    assert(size == as_int(slot.size));
  })));
}

}  // namespace reckon
