// What one rendering has spent and changed, kept for its thread so that functions and values need not pass it on.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

// Each of these throws Failure when the rendering passes `max_steps`, and counts nothing outside a rendering. Making a
// string, list or dict spends by itself, so a function spends only for work that its arguments and result do not show.
void spend(std::size_t steps);
void spend_bytes(std::size_t bytes);

// For use before a list, a dict or a recursion grows. Each throws Failure.
void check_items(std::size_t count);
void check_depth(int depth);

// Sets a dict's entry, or removes it, until the rendering ends.
void change_entry(const Value& dict, const std::string& key, std::optional<Value> value);

// Is the thread's current rendering while it lives.
class Rendering {
 public:
  Rendering();
  Rendering(const Rendering&) = delete;
  Rendering& operator=(const Rendering&) = delete;
  // Undoes every change_entry, which gives the caller its data back as it was and frees dicts that hold themselves.
  ~Rendering();

 private:
  friend void spend_bytes(std::size_t bytes);
  friend void change_entry(const Value& dict, const std::string& key, std::optional<Value> value);

  struct Change {
    Value dict;
    std::string key;
    std::optional<Value> before;
  };

  Rendering* outer_;
  std::size_t spent_bytes_ = 0;
  std::vector<Change> changes_;
};

}  // namespace reckon::tmpl
