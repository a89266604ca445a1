// Files, folders and ports of this machine. Failures throw RigError.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace reckon::rig {

// A private folder that goes with this object, unless RECKON_KEEP_FILES is set.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

std::string read_file(const std::string& path, std::size_t from = 0);
std::size_t file_size(const std::string& path);
void write_file(const std::string& path, std::string_view text);  // Replaces it at once, as a kubelet does.

// The lines that have their newline, without it; so a file may be read while it is being written.
std::vector<std::string_view> whole_lines(std::string_view text);

std::string source_path(const std::string& relative);  // In the checkout.
std::string reckon_binary();                           // $RECKON_BINARY, or this build's.

// A loopback port that nothing listens on. No other rig takes it while this program runs.
int free_port();
std::string loopback(int port);  // "127.0.0.1:PORT"

}  // namespace reckon::rig
