// What a `logspath` means.
#pragma once

#include <string>
#include <string_view>

namespace reckon::tensorboard {

struct Logs {
  std::string directory;  // As the server is given it: a bucket's URL, or where the claim is mounted.
  std::string claim;      // Empty for a bucket.
  std::string sub_path;   // Within the claim.
  bool needs_google_credentials = false;
  std::string flaw;  // Why the path cannot be served. All else is then empty.

  bool operator==(const Logs&) const = default;
};

Logs locate_logs(std::string_view logspath);

}  // namespace reckon::tensorboard
