# Every library comes from Debian 12.
find_package(Threads REQUIRED)
find_path(BOOST_HISTOGRAM boost/histogram.hpp REQUIRED)  # Headers only.
find_package(CAF REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL 7.88 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)

# Linked statically, RocksDB takes a fifth less CPU and 4 MiB less memory. Its own CMake package cannot do that on
# Debian, where it names targets that do not exist.
find_library(ROCKSDB_ARCHIVE librocksdb.a REQUIRED)
add_library(rocksdb INTERFACE)
target_link_libraries(rocksdb INTERFACE ${ROCKSDB_ARCHIVE} snappy z bz2 lz4 zstd Threads::Threads)

find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# mold links in a fraction of the time; any linker will do.
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(-Wl,--as-needed -Wl,--gc-sections)
