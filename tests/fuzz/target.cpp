#include "tests/fuzz/target.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "events/json.hpp"

namespace reckon::fuzz {
namespace {

std::map<std::string, Check>& registry() {
  static std::map<std::string, Check> checks;
  return checks;
}

}  // namespace

const std::map<std::string, Check>& targets() { return registry(); }

Target::Target(const char* name, Check check) { registry().emplace(name, check); }

void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(std::string("a promise is broken: ") + promise);
}

bool has_control_character(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x20; });
}

std::vector<std::string_view> pieces_of(std::string_view bytes, std::size_t longest) {
  std::vector<std::string_view> pieces;
  for (std::uint64_t state = Json(bytes).hash(); !bytes.empty(); bytes.remove_prefix(pieces.back().size())) {
    state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's linear congruential generator.
    pieces.push_back(bytes.substr(0, 1 + (state >> 33U) % longest));
  }
  return pieces;
}

}  // namespace reckon::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  for (const auto& [name, check] : reckon::fuzz::targets()) check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
