// Base 64, base 32 and checksums. Sprig's decoders do not fail: they return Go's error message as their result.
#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "actors/common/template/sprig/family.hpp"
#include "events/digest.hpp"

namespace reckon::tmpl::sprig {
namespace {

constexpr std::string_view base32_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

Value corrupt(int base, std::size_t position) {
  return Value(fmt::format("illegal base{} data at input byte {}", base, position));
}

bool is_line_end(char byte) { return byte == '\r' || byte == '\n'; }

// Where Go's decoder would stop, or npos. It skips line ends.
std::size_t base64_flaw(std::string_view text) {
  std::size_t position = 0;
  std::size_t digits = 0;
  for (; position < text.size() && (is_line_end(text[position]) || base64_digits.find(text[position]) != npos);
       ++position) {
    if (!is_line_end(text[position])) digits = (digits + 1) % 4;
  }
  if (position == text.size()) return digits == 0 ? npos : position - digits;
  if (text[position] != '=' || digits < 2) return position;
  if (digits == 2) {
    position = text.find_first_not_of("\r\n", position + 1);
    if (position == npos) return text.size();
    if (text[position] != '=') return position - 1;
  }
  return text.find_first_not_of("\r\n", position + 1);
}

Value from_base64(Arguments arguments) {
  const std::size_t flaw = base64_flaw(arguments[0].string());
  return flaw != npos ? corrupt(64, flaw) : Value(base64_decode(arguments[0].string()).value_or(""));
}

// The same for base 32, in a text without line ends.
std::size_t base32_flaw(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of(base32_digits), text.size());
  const std::size_t digits = end % 8;
  if (end == text.size()) return digits == 0 ? npos : end - digits;
  if (text[end] != '=' || digits < 2 || text.size() - end > 8) return end;
  const std::size_t group_end = end - digits + 8;
  if (text.size() < group_end) return text.size();
  if (const std::size_t stray = text.find_first_not_of('=', end); stray < group_end) return stray - 1;
  return digits == 3 || digits == 6 ? end : npos;
}

Value from_base32(Arguments arguments) {
  std::string text = arguments[0].string();
  std::erase_if(text, is_line_end);
  if (const std::size_t flaw = base32_flaw(text); flaw != npos) return corrupt(32, flaw);
  std::string bytes;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : std::string_view(text).substr(0, text.find('='))) {
    bits = bits << 5U | static_cast<unsigned>(base32_digits.find(digit));
    count += 5;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return Value(std::move(bytes));
}

Value to_base32(Arguments arguments) {
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char byte : arguments[0].string()) {
    bits = bits << 8U | static_cast<unsigned char>(byte);
    for (count += 8; count >= 5; count -= 5) text += base32_digits[bits >> (count - 5) & 31U];
  }
  if (count > 0) text += base32_digits[bits << (5 - count) & 31U];
  text.resize((text.size() + 7) / 8 * 8, '=');
  return Value(std::move(text));
}

Value digest(Arguments arguments, const EVP_MD* algorithm) {
  const std::string& text = arguments[0].string();
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  if (EVP_Digest(text.data(), text.size(), bytes.data(), &size, algorithm, nullptr) == 0)
    throw Failure("OpenSSL does not offer this digest");
  spend(size / 2);
  std::string hex;
  for (const unsigned char byte : std::span(bytes).first(size)) hex += fmt::format("{:02x}", byte);
  return Value(std::move(hex));
}

Value adler32(Arguments arguments) {
  constexpr std::uint32_t prime = 65521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const char byte : arguments[0].string()) {
    low = (low + static_cast<unsigned char>(byte)) % prime;
    high = (high + low) % prime;
  }
  return Value(std::to_string(high << 16U | low));
}

}  // namespace

void add_encodings(Table& table) {
  table.add("b64enc", {string_type}, [](Arguments a) { return Value(base64_encode(a[0].string())); });
  table.add("b64dec", {string_type}, from_base64);
  table.add("b32enc", {string_type}, to_base32);
  table.add("b32dec", {string_type}, from_base32);
  table.add("sha1sum", {string_type}, [](Arguments a) { return digest(a, EVP_sha1()); });
  table.add("sha256sum", {string_type}, [](Arguments a) { return digest(a, EVP_sha256()); });
  table.add("sha512sum", {string_type}, [](Arguments a) { return digest(a, EVP_sha512()); });
  table.add("adler32sum", {string_type}, adler32);
}

}  // namespace reckon::tmpl::sprig
