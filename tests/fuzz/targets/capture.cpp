// A capture, plain or zstd. No mutation keeps a checksum right, so each input is also read with its lines sealed anew.
#include <algorithm>

#include "store/capture_reader.hpp"
#include "store/capture_writer.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

constexpr capture::Limits limits{.line_bytes = 1 << 20, .text_bytes = 4 << 20};

std::optional<std::vector<Record>> records_in(const std::vector<std::string_view>& pieces) {
  return unless_refused<StoreError>([&] {
    std::size_t taken = 0;
    const auto next_piece = [&] { return taken < pieces.size() ? pieces[taken++] : std::string_view(); };
    const JournalReader reader(read_capture("input", next_piece, limits));
    std::vector<Record> records;
    reader.scan([&](const Fact& record) {
      require(records.empty() || records.back().seq < record->seq, "positions ascend");
      require(reader.position_at(record->time) >= record->seq, "a record's time leads to it, or to a later one");
      records.push_back(*record);
      return true;
    });
    require(records.size() == reader.size(), "the size counts the timeline");
    require(reader.kinds().size() <= records.size(), "each kind has a record");
    return records;
  });
}

std::string sealed_anew(std::string_view text) {
  capture::Chain chain;
  std::string sealed;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    sealed += chain.seal(std::string(line.substr(0, line.rfind(R"(,"sum":)"))) + '}');
  }
  return sealed;
}

void check_capture(std::string_view bytes) {
  const auto records = records_in({bytes});
  if (!records) return;
  require(records_in(pieces_of(bytes, 200)) == records, "a capture means the same however it is split");
  std::string again;
  CaptureWriter writer([&](std::string_view more) { again += more; }, true, Json::object({{"cluster", ""}}));
  for (const Record& record : *records) writer.write(record);
  writer.finish();
  require(bytes.size() > limits.line_bytes / 8 || records_in({again}) == records, "what was read is written exactly");
}

void check(std::string_view input) {
  check_capture(input);
  check_capture(sealed_anew(input));
}

const Target target("capture", check);

}  // namespace
}  // namespace reckon::fuzz
