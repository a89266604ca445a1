#include "events/digest.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>

namespace reckon {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* writable_data(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

std::string hex(const Digest& digest) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned byte : digest) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  static const EVP_MD* const sha256 =
      EVP_MD_fetch(nullptr, "SHA256", nullptr);  // Looking it up costs more than using it.
  Digest digest{};
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, sha256, nullptr);
  return hex(digest);
}

std::string hmac_sha256_hex(std::string_view key, std::string_view bytes) {
  Digest digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_data(bytes), bytes.size(), digest.data(),
       nullptr);
  return hex(digest);
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(writable_data(text), unsigned_data(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string dense(text);
  std::erase_if(dense, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  const std::size_t padding = dense.size() - (dense.find_last_not_of('=') + 1);
  if (dense.size() % 4 != 0 || padding > 2 || dense.find('=') < dense.size() - padding) return std::nullopt;
  std::string bytes(dense.size() / 4 * 3, '\0');
  // It skips some stray characters at the end, which shows only in the size.
  const int size = EVP_DecodeBlock(writable_data(bytes), unsigned_data(dense), static_cast<int>(dense.size()));
  if (size != static_cast<int>(bytes.size())) return std::nullopt;
  bytes.resize(bytes.size() - padding);
  return bytes;
}

std::string url_escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (letter || (c >= '0' && c <= '9') || c == '-' || c == '.' || c == '_' || c == '~') {
      escaped += c;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

}  // namespace reckon
