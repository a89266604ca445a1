#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "store/capture_format.hpp"

struct ZSTD_CCtx_s;

namespace reckon {

// Writes a capture front to back, in bounded memory. Throws StoreError, or whatever the sink throws.
class CaptureWriter {
 public:
  using Sink = std::function<void(std::string_view bytes)>;

  // `about` is an object, whose members go into the header. It has at least `cluster`.
  CaptureWriter(Sink sink, bool compress, const Json& about);

  void write(const Record& record);  // The timeline's next one.
  // One from outside the timeline. Write it before the decision that saw it, so that any beginning of the file replays.
  void write_seen(const Record& record);
  std::uint64_t finish();  // Returns the size of the whole.

 private:
  void write_line(std::string_view object);
  void flush(bool is_last);
  void emit(std::string_view bytes);

  Sink sink_;
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
  capture::Chain chain_;
  std::string pending_;
  std::uint64_t records_ = 0;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t emitted_bytes_ = 0;
};

}  // namespace reckon
