// Digests, and the text encodings of bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace reckon {

std::string sha256_hex(std::string_view bytes);
std::string hmac_sha256_hex(std::string_view key, std::string_view bytes);

std::string base64_encode(std::string_view bytes);
std::optional<std::string> base64_decode(std::string_view text);  // Standard alphabet; white space is ignored.

// Escapes all but the unreserved characters of RFC 3986, for one path segment or query value.
std::string url_escape(std::string_view text);

}  // namespace reckon
