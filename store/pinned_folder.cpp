#include "store/pinned_folder.hpp"

#include <fcntl.h>
#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <algorithm>
#include <map>

#include "store/error.hpp"
#include "store/files.hpp"

namespace reckon {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class TextFile : public rocksdb::FSSequentialFile {
 public:
  explicit TextFile(std::string_view text) : rest_(text) {}

  IOStatus Read(std::size_t size, const IOOptions& /*options*/, rocksdb::Slice* result, char* scratch,
                IODebugContext* /*debug*/) override {
    *result = rocksdb::Slice(scratch, rest_.copy(scratch, size));
    return Skip(size);
  }
  IOStatus Skip(std::uint64_t size) override {
    rest_.remove_prefix(std::min(size, rest_.size()));
    return IOStatus::OK();
  }

 private:
  std::string_view rest_;
};

// What cannot be pinned is left to RocksDB to find, and to report.
class PinnedFolder : public rocksdb::FileSystemWrapper {
 public:
  explicit PinnedFolder(const std::string& path) : FileSystemWrapper(FileSystem::Default()) {
    const std::string folder = path + "/";
    const std::string current = keep_text(folder + "CURRENT");
    keep_text(folder + current.substr(0, current.find('\n')));
    listed_ = target()->GetChildren(path, {}, &names_, nullptr);
    if (!path_exists("/proc/self/fd")) return;
    // The newest files, which have the highest numbers, are the shortest-lived.
    std::sort(names_.rbegin(), names_.rend());
    // Tables are read only when needed, so one that has gone since the listing must not seem to be there.
    std::erase_if(names_, [&](const std::string& name) {
      const bool is_table = name.ends_with(".sst");
      return (is_table || name.ends_with(".log")) && !keep_open(folder + name) && is_table;
    });
  }

  const char* Name() const override { return "PinnedFolder"; }

  IOStatus GetChildren(const std::string& /*path*/, const IOOptions& /*options*/, std::vector<std::string>* names,
                       IODebugContext* /*debug*/) override {
    *names = names_;
    return listed_;
  }
  IOStatus GetFileSize(const std::string& path, const IOOptions& options, std::uint64_t* size,
                       IODebugContext* debug) override {
    return target()->GetFileSize(locate(path), options, size, debug);
  }
  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file, IODebugContext* debug) override {
    return target()->NewRandomAccessFile(locate(path), options, file, debug);
  }
  IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* file, IODebugContext* debug) override {
    const auto text = texts_.find(path);
    if (text == texts_.end()) return target()->NewSequentialFile(locate(path), options, file, debug);
    *file = std::make_unique<TextFile>(text->second);
    return IOStatus::OK();
  }

 private:
  std::string keep_text(const std::string& path) {
    std::string text;
    if (rocksdb::ReadFileToString(target(), path, &text).ok()) texts_.emplace(path, text);
    return text;
  }

  // Returns whether the file is still there.
  bool keep_open(const std::string& path) {
    try {
      files_.emplace(path, File(path, O_RDONLY));
      return true;
    } catch (const StoreError&) {
      return path_exists(path);
    }
  }

  std::string locate(const std::string& path) const {
    const auto file = files_.find(path);
    return file == files_.end() ? path : file->second.lasting_path();
  }

  IOStatus listed_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, File> files_;
};

}  // namespace

std::unique_ptr<rocksdb::Env> pin_folder(const std::string& path) {
  return rocksdb::NewCompositeEnv(std::make_shared<PinnedFolder>(path));
}

}  // namespace reckon
