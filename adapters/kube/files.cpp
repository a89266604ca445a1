#include "adapters/kube/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

#include "adapters/kube/kubeconfig.hpp"

namespace reckon {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

std::string read_config_file(const std::string& path, std::size_t limit_mib) {
  const auto refusal = [&](const std::string& cause) {
    return ConfigError(fmt::format("cannot read {}: {}", path, cause));
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw refusal(std::generic_category().message(errno));
  std::string text;
  std::array<char, 16384> block{};
  while (const ssize_t count = ::read(file.get(), block.data(), block.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw refusal(std::generic_category().message(errno));
    text.append(block.data(), static_cast<std::size_t>(count));
    if (text.size() > limit_mib << 20U) throw refusal(fmt::format("it is larger than {} MiB", limit_mib));
  }
  return text;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string temporary_directory() { return environment("TMPDIR").empty() ? "/tmp" : environment("TMPDIR"); }

}  // namespace reckon
