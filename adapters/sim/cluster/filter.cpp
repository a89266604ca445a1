#include "adapters/sim/cluster/filter.hpp"

#include <algorithm>

#include "events/label_syntax.hpp"
#include "events/object.hpp"

namespace reckon::sim {

bool Filter::parse_terms(std::string_view text, std::vector<Term>& terms) {
  while (!text.empty()) {
    std::string_view part = text.substr(0, text.find(','));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    Term term;
    if (const std::size_t sign = part.find('='); sign != std::string_view::npos) {
      term.value = part.substr(sign + (part.substr(sign).starts_with("==") ? 2 : 1));
      part = part.substr(0, sign);
      term.negated = part.ends_with('!');
      if (term.negated) part.remove_suffix(1);
    } else if (part.starts_with('!')) {
      term.negated = true;
      part.remove_prefix(1);
    }
    if (!is_label_key(part)) return false;
    term.name = part;
    terms.push_back(std::move(term));
  }
  return true;
}

std::optional<Filter> Filter::parse(std::string_view ns, std::string_view labels, std::string_view fields) {
  Filter filter;
  filter.ns_ = ns;
  if (!parse_terms(labels, filter.labels_) || !parse_terms(fields, filter.fields_)) return std::nullopt;
  const auto has_value = [](const Term& term) { return term.value.has_value(); };
  if (!std::all_of(filter.fields_.begin(), filter.fields_.end(), has_value)) return std::nullopt;
  return filter;
}

bool Filter::matches(const Json& object) const {
  if (!object || (!ns_.empty() && object_namespace(object) != ns_)) return false;
  const auto label_holds = [&](const Term& term) {
    const Json value = label(object, term.name);
    return (value && (!term.value || value.str() == *term.value)) != term.negated;
  };
  const auto field_holds = [&](const Term& term) {
    return (object.get(term.name).str() == term.value) != term.negated;
  };
  return std::all_of(labels_.begin(), labels_.end(), label_holds) &&
         std::all_of(fields_.begin(), fields_.end(), field_holds);
}

}  // namespace reckon::sim
