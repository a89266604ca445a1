#pragma once

#include "events/json.hpp"

namespace reckon {

// The array of what `convert` makes of each element.
template <class Elements, class Convert>
Json array_of(const Elements& elements, Convert convert) {
  Items items;
  items.reserve(elements.size());
  for (const auto& element : elements) items.push_back(convert(element));
  return items;
}

}  // namespace reckon
