#include "events/inquiry.hpp"

#include <fmt/core.h>

#include "events/digest.hpp"
#include "events/label_syntax.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

constexpr std::string_view unwatched_prefix = "unwatched ";

Effect inquiry(std::string_view source, Key target, const Json& body) {
  // No user may be able to make one question pass for another, so the digest is a strong one.
  return {.slot = fmt::format("{}/{}", source, sha256_hex(body.bytes()).substr(0, 32)),
          .verb = Verb::read,
          .source = std::string(source),
          .target = std::move(target),
          .body = body};
}

}  // namespace

bool is_inquiry(const Effect& effect) {
  return effect.source == discovery_source || effect.source == review_source || effect.source == identity_source;
}

std::string_view group_of(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<Effect> discovery_inquiry(std::string_view api_version) {
  const std::string_view group = group_of(api_version);
  const std::string_view version = api_version.substr(group.empty() ? 0 : group.size() + 1);
  if ((!group.empty() && !is_dns_subdomain(group)) || !is_dns_label(version)) return std::nullopt;
  return inquiry(discovery_source, Key("APIResourceList", group, version), Json::object({{"apiVersion", api_version}}));
}

Effect review_inquiry(const Json& user, const Json& attributes) {
  const Json spec = Json::object({{"user", user["username"]},
                                  {"uid", user["uid"]},
                                  {"groups", user["groups"]},
                                  {"extra", user["extra"]},
                                  {"resourceAttributes", attributes}});
  const std::string action = fmt::format("{}-{}", attributes["verb"].str(), attributes["resource"].str());
  return inquiry(review_source, Key("SubjectAccessReview", attributes["namespace"].str(), action),
                 Json::object({{"spec", spec}}));
}

Effect identity_inquiry() { return inquiry(identity_source, Key("SelfSubjectReview/reckon"), Json::object()); }

std::string UnwatchedResource::source_id() const {
  return fmt::format("{}{} {} {}", unwatched_prefix, api_version, kind, plural);
}

UnwatchedResource UnwatchedResource::of(const Effect& effect) {
  std::vector<std::string> words = text::split(effect.source, ' ');
  words.resize(4);
  return {words[1], words[2], words[3]};
}

bool is_unwatched(const Effect& effect) { return effect.source.starts_with(unwatched_prefix); }

}  // namespace reckon
