#include "actors/common/image_name.hpp"

#include <re2/re2.h>

namespace reckon {
namespace {

constexpr std::size_t max_path_bytes = 255;

// A first part that looks like no host belongs to the path, at Docker Hub. There a lone name is in "library/".
std::string with_registry(const std::string& image) {
  const std::size_t slash = image.find('/');
  if (slash == std::string::npos) return "docker.io/library/" + image;
  const std::string first = image.substr(0, slash);
  if (first == "docker.io" || first == "index.docker.io") {
    return image.find('/', slash + 1) == std::string::npos ? with_registry(image.substr(slash + 1)) : image;
  }
  const bool is_host = first == "localhost" || first.find_first_of(".:ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos;
  return is_host ? image : "docker.io/" + image;
}

}  // namespace

std::string_view image_name_flaw(const std::string& image) {
  static const std::string label = "[[:alnum:]](?:[-[:alnum:]]*[[:alnum:]])?";
  static const std::string host = "(?:" + label + "(?:\\." + label + ")*|\\[[[:xdigit:]:]+\\])(?::\\d+)?";
  static const RE2 reference("(?:" + host + R"(/)?([a-z\d]+(?:(?:[./]|__?|-+)[a-z\d]+)*)(?::\w[-.\w]{0,127})?(@.*)?)");
  static const RE2 known_digest("|@sha(?:256:[a-f\\d]{64}|384:[a-f\\d]{96}|512:[a-f\\d]{128})");
  static const RE2 image_id("[a-f\\d]{64}");
  if (image.empty()) return "it is empty";
  if (RE2::FullMatch(image, image_id)) return "it is an image's id, not its name";
  std::string path;
  std::string digest;
  if (!RE2::FullMatch(with_registry(image), reference, &path, &digest)) {
    return "it must have the form [HOST/]PATH[:TAG][@DIGEST], with the path in lower case";
  }
  if (path.size() > max_path_bytes) return "its path is longer than 255 bytes";
  return RE2::FullMatch(digest, known_digest) ? "" : "its digest is not a SHA-256, SHA-384 or SHA-512 in lower case";
}

}  // namespace reckon
