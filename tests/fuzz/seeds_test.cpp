#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/target.hpp"
#include "tests/support/catch.hpp"

namespace reckon::fuzz {
namespace {

namespace fs = std::filesystem;

const char* const seeds = "tests/fuzz/seeds";

TEST_CASE("Each fuzz target has seeds, and each folder of seeds a target") {
  std::size_t folders = 0;
  for (const fs::path& folder : fs::directory_iterator(seeds)) {
    INFO(folder);
    CHECK(targets().contains(folder.filename()));
    CHECK_FALSE(fs::is_empty(folder));
    ++folders;
  }
  CHECK(folders == targets().size());
}

TEST_CASE("The parsers keep their promises on each seed, whole and cut short") {
  for (const auto& target : targets()) {
    for (const fs::path& seed : fs::directory_iterator(fs::path(seeds) / target.first)) {
      const std::string input = (std::ostringstream() << std::ifstream(seed, std::ios::binary).rdbuf()).str();
      for (const std::size_t size : {input.size(), input.size() - 1, input.size() / 2, std::size_t{0}}) {
        INFO(seed << ", its first " << size << " bytes");
        CHECK_NOTHROW(target.second(input.substr(0, size)));
      }
    }
  }
}

}  // namespace
}  // namespace reckon::fuzz
