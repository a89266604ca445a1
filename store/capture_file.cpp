#include "store/capture_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <optional>
#include <system_error>

#include "store/error.hpp"
#include "store/folder.hpp"

namespace reckon {
namespace {

using Status = struct stat;

[[noreturn]] void refuse(const std::string& path, std::string_view why) {
  throw StoreError(StoreError::Cause::system, fmt::format("cannot write the capture to {}: {}", path, why));
}

std::optional<Status> status_of(const std::string& path, int standard_stream) {
  Status status{};
  const int result = path == "-" ? ::fstat(standard_stream, &status) : ::stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

// So that a link leads to the new file, and is not replaced by it.
std::string resolved(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(::realpath(path.c_str(), nullptr), std::free);
  if (real) return real.get();
  return path.find('/') == std::string::npos ? "./" + path : path;
}

bool is_part_of_data_directory(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/'));
  return JournalFolder(folder).is_marked() || (JournalFolder::inside(folder).is_marked() &&
                                               (path.ends_with("/digest.key") || path.ends_with("/reckon.lock")));
}

// A file with no name goes with the process, however that ends. Not every file system has them, and naming one takes
// /proc.
File open_draft(const std::string& draft) {
  if (!path_exists("/proc/self/fd")) return {draft, O_WRONLY | O_CREAT | O_EXCL};
  try {
    return {draft.substr(0, draft.rfind('/') + 1), O_WRONLY | O_TMPFILE};
  } catch (const StoreError&) {
    return {draft, O_WRONLY | O_CREAT | O_EXCL};
  }
}

// A link cannot replace a file, so the draft's name comes before the real one.
void name_draft(const File& file, const std::string& draft) {
  const std::string handle = file.lasting_path();
  Status status{};
  if (::stat(handle.c_str(), &status) != 0 || status.st_nlink > 0) return;
  if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0)
    refuse(draft, std::generic_category().message(errno));
}

}  // namespace

CaptureFile::CaptureFile(std::string path, const std::string& source) : path_(std::move(path)), file_(open(source)) {}

CaptureFile::~CaptureFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

File CaptureFile::open(const std::string& source) {
  const auto target = status_of(path_, STDOUT_FILENO);
  const auto origin = status_of(source, STDIN_FILENO);
  const bool is_file = target && S_ISREG(target->st_mode);
  if (is_file && origin && target->st_dev == origin->st_dev && target->st_ino == origin->st_ino)
    refuse(path_, "that is its source");
  if (path_ == "-") {
    if (::isatty(STDOUT_FILENO) != 0) refuse("a terminal", "redirect it to a file, and run kubectl exec without -t");
    return File::duplicate(STDOUT_FILENO, "standard output");
  }
  if (target && !is_file) return {path_, O_WRONLY};
  path_ = resolved(path_);
  if (is_part_of_data_directory(path_)) refuse(path_, "that is part of a data directory");
  const std::string draft = fmt::format("{}.partial-{}", path_, ::getpid());
  File file = open_draft(draft);
  draft_ = draft;
  return file;
}

void CaptureFile::commit() {
  if (draft_.empty()) return;
  file_.sync();
  name_draft(file_, draft_);
  rename_path(draft_, path_);
  draft_.clear();
}

}  // namespace reckon
