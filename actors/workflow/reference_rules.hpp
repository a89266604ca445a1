// Which of a Hardware's references a template may read.
#pragma once

#include <string_view>
#include <vector>

#include "actors/workflow/pattern.hpp"

namespace reckon::workflow {

inline constexpr std::string_view allow_setting = "tink-controller-reference-allow-list-rules";
inline constexpr std::string_view deny_setting = "tink-controller-reference-deny-list-rules";

// A reference is denied if a deny rule matches and no allow rule does. With no deny rule, one matches everything.
class ReferenceRules {
 public:
  explicit ReferenceRules(const Json& settings);  // Throws std::invalid_argument, naming the setting and the rule.

  bool allow(const Json& hardware, const Json& reference) const;
  bool may_allow_secrets() const;

 private:
  bool may_allow(const Json& source, const Json& reference) const;

  std::vector<Pattern> allowed_, denied_;
};

Json as_read(const Json& reference);  // With its group and resource in lower case.

}  // namespace reckon::workflow
