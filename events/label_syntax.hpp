// Kubernetes' syntax for names and labels.
#pragma once

#include <string_view>

namespace reckon {

bool is_dns_label(std::string_view text);      // RFC 1123: up to 63 of a-z, 0-9 and inner dashes.
bool is_dns_subdomain(std::string_view text);  // Such parts, of any length, joined by dots; up to 253 in all.
bool is_label_key(std::string_view text);      // A value that is not empty, after an optional "SUBDOMAIN/".
bool is_label_value(std::string_view text);    // Up to 63 letters and digits, with "-", "_" and "." inside; or empty.

}  // namespace reckon
