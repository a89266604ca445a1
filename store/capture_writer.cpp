#include "store/capture_writer.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>

#include "store/error.hpp"

namespace reckon {
namespace {

// A cut loses the zstd block that it falls in, so a block is a small part of what came before it.
constexpr std::uint64_t blocks_per_text = 16;
constexpr std::uint64_t largest_block = 128 << 10;

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) == 0) return result;
  throw StoreError(StoreError::Cause::system, fmt::format("cannot compress: {}", ZSTD_getErrorName(result)));
}

}  // namespace

CaptureWriter::CaptureWriter(Sink sink, bool compress, const Json& about) : sink_(std::move(sink)) {
  if (compress) {
    compressor_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
    checked(ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1));
  }
  write_line(
      fmt::format(R"({{"format":"{}","version":{},{})", capture::format_name, capture::format, about.dump().substr(1)));
}

void CaptureWriter::write(const Record& record) {
  write_line(capture::record_line(record, true));
  ++records_;
}

void CaptureWriter::write_seen(const Record& record) { write_line(capture::record_line(record, false)); }

std::uint64_t CaptureWriter::finish() {
  pending_ += chain_.seal(fmt::format(R"({{"end":true,"records":{}}})", records_));
  flush(true);
  return emitted_bytes_;
}

void CaptureWriter::write_line(std::string_view object) {
  const std::string line = chain_.seal(object);
  text_bytes_ += line.size();
  constexpr capture::Limits limits;
  if (line.size() > limits.line_bytes || text_bytes_ > limits.text_bytes) {
    throw StoreError(StoreError::Cause::system,
                     fmt::format("a capture may have {} GiB of text and {} MiB in a line; choose fewer records",
                                 limits.text_bytes >> 30U, limits.line_bytes >> 20U));
  }
  pending_ += line;
  if (pending_.size() >= std::min(text_bytes_ / blocks_per_text, largest_block)) flush(false);
}

void CaptureWriter::flush(bool is_last) {
  const std::string text = std::exchange(pending_, {});
  if (!compressor_) return emit(text);
  ZSTD_inBuffer input{text.data(), text.size(), 0};
  std::string bytes(ZSTD_CStreamOutSize(), '\0');
  for (std::size_t left = 1; left != 0;) {
    ZSTD_outBuffer output{bytes.data(), bytes.size(), 0};
    left = checked(ZSTD_compressStream2(compressor_.get(), &output, &input, is_last ? ZSTD_e_end : ZSTD_e_flush));
    emit({bytes.data(), output.pos});
  }
}

void CaptureWriter::emit(std::string_view bytes) {
  sink_(bytes);
  emitted_bytes_ += bytes.size();
}

}  // namespace reckon
