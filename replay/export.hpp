// From a journal, or a capture, to a capture.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/capture_writer.hpp"
#include "store/reader.hpp"

namespace reckon {

struct ExportRequest {
  std::vector<Key> objects;  // None for everything.
  Seq since = Seq::none;
  Seq until = JournalReader::newest;
  bool include_sensitive = false;
  bool compress = false;
  std::string build;  // That exports.
  JournalReader::OnProgress progress;
};

struct Exported {
  std::uint64_t records = 0;  // On the timeline, from `first` to `last`.
  std::uint64_t decisions = 0;
  std::uint64_t seen = 0;  // Older records that those decisions saw.
  std::uint64_t censored = 0;
  std::uint64_t sensitive = 0;  // Not censored, though they may hold a Secret's values.
  std::uint64_t bytes = 0;
  Seq first{};
  Seq last{};
};

// The same source and request give the same bytes. Throws StoreError, or whatever the sink throws.
Exported export_capture(const JournalReader& source, const ExportRequest& request, const CaptureWriter::Sink& sink);

}  // namespace reckon
