# Puts the files of FOLDER that match PATTERNS into TARGET. Its sources include "embedded/NAME.hpp", which declares
#
#   std::span<const std::pair<std::string_view, std::string_view>> reckon::embedded::NAME();
#
# with each file's path inside FOLDER and its bytes. The sources are written while configuring, so that lint finds them
# with no build, and an edit to one of the files configures again.
function(reckon_embed target name)
  cmake_parse_arguments(PARSE_ARGV 2 embed "" "FOLDER" "PATTERNS")
  set(folder ${PROJECT_SOURCE_DIR}/${embed_FOLDER})
  list(TRANSFORM embed_PATTERNS PREPEND ${folder}/)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${folder} ${embed_PATTERNS})
  set(entries "")
  foreach(path IN LISTS paths)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${path})
    file(SIZE ${folder}/${path} size)
    file(READ ${folder}/${path} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    string(APPEND entries "      {\"${path}\", {\"${bytes}\", ${size}}},\n")
  endforeach()

  set(root ${PROJECT_BINARY_DIR}/generated)
  set(file_type "std::pair<std::string_view, std::string_view>")
  file(CONFIGURE OUTPUT ${root}/embedded/${name}.hpp @ONLY CONTENT [[
#pragma once

#include <span>
#include <string_view>
#include <utility>

namespace reckon::embedded {
std::span<const @file_type@> @name@();
}
]])
  file(CONFIGURE OUTPUT ${root}/embedded/${name}.cpp @ONLY CONTENT [[
#include "embedded/@name@.hpp"

std::span<const @file_type@> reckon::embedded::@name@() {
  static constexpr @file_type@ files[] = {
@entries@  };
  return files;
}
]])
  target_sources(${target} PRIVATE ${root}/embedded/${name}.cpp)
  target_include_directories(${target} PRIVATE ${root})
endfunction()
