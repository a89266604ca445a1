#include "tests/e2e/rig/files.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/e2e/rig/wait.hpp"

namespace reckon::rig {
namespace {

// Below the range from which the kernel numbers outgoing connections, one of which could take a restarting server's.
constexpr int first_port = 20000;
constexpr int port_count = 12000;

// A socket bound to the address, or -1.
template <class Address>
int bound_socket(int family, const Address& address) {
  const int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return descriptor;
  close(descriptor);
  return -1;
}

bool is_unused(int port) {
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  const int descriptor = bound_socket(AF_INET, address);
  return descriptor >= 0 && close(descriptor) == 0;
}

// An abstract socket's name is a lock that needs no file and ends with the process. It is never closed.
bool reserve(int port) {
  sockaddr_un address{AF_UNIX};
  ("reckon-rig-port-" + std::to_string(port)).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return bound_socket(AF_UNIX, address) >= 0;
}

}  // namespace

Folder::Folder() : path_(std::filesystem::temp_directory_path() / "reckon-rig-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw RigError("cannot make the folder " + path_);
}

Folder::~Folder() {
  if (std::getenv("RECKON_KEEP_FILES") != nullptr) {
    std::fprintf(stderr, "Kept %s\n", path_.c_str());
    return;
  }
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::string& path, std::size_t from) {
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(from))) throw RigError("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::size_t file_size(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw RigError("cannot measure " + path + ": " + error.message());
  return size;
}

void write_file(const std::string& path, std::string_view text) {
  const std::string draft = path + ".new";
  std::ofstream file(draft, std::ios::binary);
  if (!(file << text << std::flush) || std::rename(draft.c_str(), path.c_str()) != 0) {
    throw RigError("cannot write " + path);
  }
}

std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return lines;
}

std::string source_path(const std::string& relative) { return RECKON_SOURCE_DIR "/" + relative; }

std::string reckon_binary() {
  const char* chosen = std::getenv("RECKON_BINARY");
  return chosen != nullptr ? chosen : RECKON_BINARY_DIR "/reckon";
}

int free_port() {
  for (int step = 0; step < port_count; ++step) {
    const int port = first_port + (getpid() + step) % port_count;
    if (is_unused(port) && reserve(port)) return port;
  }
  throw RigError("no loopback port is free");
}

std::string loopback(int port) { return "127.0.0.1:" + std::to_string(port); }

}  // namespace reckon::rig
