// What the tests of admission hooks share.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "actors/common/admission.hpp"
#include "events/object.hpp"

namespace reckon {

// Knows one object: as the watch last showed it, as it is now, and with its tally.
struct FakeLookup : Lookup {
  Json seen;
  Json live;
  Key tallied;
  Json counts;
  bool reachable = true;
  int live_reads = 0;

  Json object(const Source& source, std::string_view ns, std::string_view name) override {
    return object_name(seen) == name ? seen : live_object(source, ns, name);
  }
  Json live_object(const Source& /*source*/, std::string_view /*ns*/, std::string_view name) override {
    require_contact();
    ++live_reads;
    return object_name(live) == name ? live : Json();
  }
  Json tally(const Key& actor) override {
    require_contact();
    return actor == tallied ? counts : Json::object();
  }
  Json inquire(const Effect& /*inquiry*/) override {
    require_contact();
    return {};
  }

 private:
  void require_contact() const {
    if (!reachable) throw std::runtime_error("out of contact");
  }
};

using Paths = std::vector<std::string>;

// Sorted, and each without the `prefix` that it starts with.
inline Paths refused_fields(const Verdict& verdict, std::string_view prefix = {}) {
  Paths fields;
  for (const FieldError& error : verdict.errors) {
    fields.push_back(error.field.starts_with(prefix) ? error.field.substr(prefix.size()) : "outside: " + error.field);
  }
  std::sort(fields.begin(), fields.end());
  return fields;
}

}  // namespace reckon
