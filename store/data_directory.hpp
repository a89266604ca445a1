#pragma once

#include <string>

#include "events/time.hpp"
#include "store/error.hpp"
#include "store/files.hpp"

namespace reckon {

// The directory of one operator, locked for as long as this object lives.
class DataDirectory {
 public:
  // Creates the directory if it is missing, and waits up to `patience` for a predecessor to let go of it.
  // Throws StoreError: locked, foreign (and then nothing was touched) or system.
  //
  // Sets the process's umask to 077, since RocksDB has no other way to keep its files private.
  static DataDirectory open(const std::string& path, Duration patience = 2s);

  const std::string& path() const { return path_; }
  // 32 random bytes, made once. They are outside the journal's folder, so a copy of that does not reveal them.
  const std::string& digest_key() const { return digest_key_; }

 private:
  DataDirectory(std::string path, File lock);

  std::string path_;
  File lock_;
  std::string digest_key_;
};

}  // namespace reckon
