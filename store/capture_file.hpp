#pragma once

#include <string>
#include <string_view>

#include "store/files.hpp"

namespace reckon {

// Where a capture is written. A file is private, and gets its name only when it is whole. A pipe or a device, or "-"
// for standard output, is written as it is. Every call throws StoreError.
class CaptureFile {
 public:
  // Refuses a terminal, and a path that is `source` or is part of any data directory.
  CaptureFile(std::string path, const std::string& source);
  CaptureFile(const CaptureFile&) = delete;
  CaptureFile& operator=(const CaptureFile&) = delete;
  ~CaptureFile();  // Leaves nothing behind, unless `commit` has succeeded.

  void write(std::string_view bytes) const { file_.append(bytes); }
  void commit();

 private:
  File open(const std::string& source);

  std::string path_;
  std::string draft_;  // Empty for a stream.
  File file_;
};

}  // namespace reckon
