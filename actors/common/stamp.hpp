// What we last set on a child, kept on the child itself so that it outlasts the journal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/child.hpp"

namespace reckon {

// A short digest of a value, for stamps and memos.
Json digest(const Json& value);

// The label and annotation maps of a kind of child.
std::vector<std::string_view> shared_maps(const ChildKind& kind);

class Stamp {
 public:
  explicit Stamp(const Json& live);  // A stamp that is missing or unreadable gives the account of `managedFields`.

  // The annotation's text. `sources` maps a short uid to the generation that the child was rendered from.
  static std::string text_for(const Child& child, const Json& sources);

  Json wanted() const { return stamp_["wanted"]; }  // The digest of the object that we asked for.
  Json basis() const { return stamp_["basis"]; }
  bool is_ahead_of(const Json& sources) const;
  // The keys that we, or the controller before us, put into one of the shared maps.
  Items keys_set(std::string_view map) const;
  // The additions that are drift, for `Tolerance`, when `wanted` is the digest of what we want now.
  Json claimed(const Json& wanted) const;

 private:
  Json stamp_;
  Json managed_fields_;
};

}  // namespace reckon
