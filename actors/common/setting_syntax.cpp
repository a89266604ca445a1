#include "actors/common/setting_syntax.hpp"

#include <re2/re2.h>

#include <array>

#include "actors/common/image_name.hpp"
#include "events/label_syntax.hpp"

namespace reckon {
namespace {

// An empty gateway is none, and Istio reads "." as the VirtualService's own namespace.
bool is_gateway(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return text.empty() || is_dns_subdomain(text);
  const std::string_view ns = text.substr(0, slash);
  return (ns == "." || is_dns_label(ns)) && is_dns_subdomain(text.substr(slash + 1));
}

bool matches(std::string_view text, const RE2& pattern) { return RE2::FullMatch(re2::StringPiece(text), pattern); }

bool is_host(std::string_view text) {
  static const RE2 name(R"((?i)\*|(\*[.-]?)?[a-z0-9](-*[a-z0-9])*(\.[a-z0-9](-*[a-z0-9])*)*)");
  static const RE2 ipv6_address("(?i)([0-9a-f]*:){2,7}[0-9a-f.]*");
  return matches(text, name) || matches(text, ipv6_address);
}

bool is_host_or_empty(std::string_view text) { return text.empty() || is_host(text); }

bool is_image(std::string_view text) { return image_name_flaw(std::string(text)).empty(); }

struct Syntax {
  std::string_view setting;
  bool (*accepts)(std::string_view value);
  std::string_view expected;
};

constexpr std::string_view a_host = "one host, such as kubeflow.example.com, *.example.com or *";
constexpr std::array syntaxes{
    Syntax{"istio-gateway", is_gateway, "a gateway, as NAMESPACE/NAME or NAME"},
    Syntax{"istio-hosts", is_host, a_host},
    Syntax{"istio-host", is_host_or_empty, a_host},
    Syntax{"tensorboard-image", is_image, "an image, as [REGISTRY/]NAME[:TAG][@DIGEST]"},
};

}  // namespace

std::string_view unmet_syntax(std::string_view setting, std::string_view value) {
  for (const Syntax& syntax : syntaxes) {
    if (syntax.setting == setting && !syntax.accepts(value)) return syntax.expected;
  }
  return {};
}

}  // namespace reckon
