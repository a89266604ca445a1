#include "actors/workflow_template/functions.hpp"

#include <arpa/inet.h>

#include <bit>

#include "actors/common/template/error.hpp"
#include "actors/common/template/sprig/sprig.hpp"
#include "actors/common/template/unicode.hpp"
#include "actors/workflow_template/yaml_functions.hpp"

namespace reckon::workflow_template {
namespace {

using tmpl::Arguments;
using tmpl::Value;

// The name that Linux gives to a device's partition.
Value partition(Arguments arguments) {
  const std::string& device = arguments[0].string();
  const bool ends_in_digit = !device.empty() && device.back() >= '0' && device.back() <= '9';
  const char* infix = device.starts_with("/dev/disk/") ? "-part" : ends_in_digit ? "p" : "";
  return Value(device + infix + std::to_string(arguments[1].integer()));
}

// "0" for a mask whose ones are not all at its start.
Value prefix_length(Arguments arguments) {
  const std::string& text = arguments[0].string();
  const std::string mapped = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  in6_addr address{};
  if (text.find('\0') != std::string::npos || inet_pton(AF_INET6, mapped.c_str(), &address) != 1 ||
      !IN6_IS_ADDR_V4MAPPED(&address)) {
    throw tmpl::Failure(tmpl::excerpt(text) + " is not an IPv4 netmask");
  }
  std::uint32_t mask = 0;
  for (const std::uint8_t byte : std::span(address.s6_addr).last(4)) mask = mask << 8U | byte;
  return Value(std::to_string(std::countl_one(mask) == std::popcount(mask) ? std::popcount(mask) : 0));
}

tmpl::Functions collect() {
  tmpl::Functions functions = tmpl::sprig_functions();
  functions["formatPartition"] = {{tmpl::string_type, tmpl::int_type}, false, partition};
  functions["netmaskToPrefixLength"] = {{tmpl::string_type}, false, prefix_length};
  functions["toYaml"] = {{tmpl::any_type}, false, [](Arguments a) { return Value(to_yaml(a[0])); }};
  functions["fromYaml"] = {{tmpl::string_type}, false, [](Arguments a) { return from_yaml(a[0].string()); }};
  return functions;
}

}  // namespace

const tmpl::Functions& template_functions() {
  static const tmpl::Functions functions = collect();
  return functions;
}

}  // namespace reckon::workflow_template
