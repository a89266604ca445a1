cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

project(reckon VERSION 0.1.0 DESCRIPTION "An event-sourced Kubernetes operator for notebooks and cloud IDEs" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")  # Assertions stay on: a broken invariant must stop the process.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initialisers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Embed)
include(Sanitizers)
include(Layers)

reckon_layer(events FOLDERS events PUBLIC fmt::fmt PRIVATE simdjson::simdjson nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::xxhash yaml-cpp)
reckon_layer(store FOLDERS store PUBLIC reckon_events PRIVATE rocksdb zstd PkgConfig::xxhash)
reckon_layer(common FOLDERS actors/common PUBLIC reckon_events PRIVATE ${RE2_LIBRARY} ${UNISTRING_LIBRARY} OpenSSL::Crypto)
reckon_layer(engine FOLDERS actors/engine PUBLIC reckon_common PRIVATE lz4)
reckon_layer(runtime FOLDERS actors/runtime PUBLIC reckon_engine PRIVATE CAF::core)
reckon_deciders()
reckon_layer(replay FOLDERS replay PUBLIC reckon_store reckon_engine reckon_deciders PRIVATE nlohmann_json::nlohmann_json)
reckon_layer(kube FOLDERS adapters/kube PUBLIC reckon_engine
             PRIVATE CURL::libcurl OpenSSL::SSL wslay spdlog::spdlog Threads::Threads)
set_property(SOURCE adapters/kube/http_client.cpp adapters/cli/commands.cpp PROPERTY COMPILE_DEFINITIONS RECKON_VERSION="${PROJECT_VERSION}")
reckon_layer(http FOLDERS adapters/http EXCLUDE adapters/http/viewer PUBLIC reckon_kube
             PRIVATE PkgConfig::httplib PkgConfig::prometheus OpenSSL::SSL Threads::Threads)
reckon_layer(viewer FOLDERS adapters/http/viewer PUBLIC reckon_http reckon_replay)
reckon_embed(reckon_viewer viewer_page FOLDER adapters/http/viewer/page PATTERNS *.html *.css *.js *.svg)
reckon_layer(sim FOLDERS adapters/sim PUBLIC reckon_http reckon_replay PRIVATE PkgConfig::nghttp2 OpenSSL::SSL)
reckon_embed(reckon_sim crds FOLDER deploy/crds PATTERNS *.yaml)
reckon_embed(reckon_sim report_style FOLDER adapters/sim/load/report PATTERNS *.css)
reckon_layer(cli FOLDERS adapters/cli EXCLUDE adapters/cli/main.cpp PUBLIC reckon_viewer reckon_sim reckon_runtime
             PRIVATE nlohmann_json::nlohmann_json)

add_executable(reckon adapters/cli/main.cpp)
target_link_libraries(reckon PRIVATE reckon_cli CLI11::CLI11)
target_compile_options(reckon PRIVATE -O1)  # Only the parsing of flags, which takes long to optimise.
include(Packaging)

option(RECKON_TESTS "Build the tests and the demo" ON)
if(RECKON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
