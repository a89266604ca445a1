#pragma once

#include <memory>
#include <string>

namespace rocksdb {
class Env;
}

namespace reckon {

// An environment in which a database's folder stays as it is now, whatever its writer deletes or adds.
//
// RocksDB reads the MANIFEST, then every table, then the logs, and a busy writer has replaced some of them by then.
// Opening them all first is so much quicker that it seldom loses that race. When it does, a file is missing.
std::unique_ptr<rocksdb::Env> pin_folder(const std::string& path);

}  // namespace reckon
