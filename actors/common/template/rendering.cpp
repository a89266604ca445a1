#include "actors/common/template/rendering.hpp"

#include <fmt/core.h>

#include <utility>

#include "actors/common/template/error.hpp"
#include "actors/common/template/limits.hpp"

namespace reckon::tmpl {
namespace {

thread_local Rendering* current = nullptr;

// Gives what was there before.
std::optional<Value> exchange_entry(Dict& dict, const std::string& key, std::optional<Value> value) {
  std::optional<Value> before;
  if (auto entry = dict.extract(key)) before = std::move(entry.mapped());
  if (value) dict.emplace(key, std::move(*value));
  return before;
}

}  // namespace

Rendering::Rendering() : outer_(std::exchange(current, this)) {
  if (outer_ != nullptr) spent_bytes_ = outer_->spent_bytes_;
}

Rendering::~Rendering() {
  for (; !changes_.empty(); changes_.pop_back()) {
    Change& change = changes_.back();
    exchange_entry(change.dict.dict(), change.key, std::move(change.before));
  }
  if (outer_ != nullptr) outer_->spent_bytes_ = spent_bytes_;
  current = outer_;
}

void spend(std::size_t steps) { spend_bytes(steps * bytes_per_step); }

void spend_bytes(std::size_t bytes) {
  if (current == nullptr) return;
  current->spent_bytes_ += bytes;
  if (current->spent_bytes_ > max_steps * bytes_per_step) {
    throw Failure(fmt::format("the template takes more than {} steps", max_steps));
  }
}

void check_items(std::size_t count) {
  if (count > max_items) throw Failure(fmt::format("a list grows past {} items", max_items));
}

void check_depth(int depth) {
  if (depth > max_depth) throw Failure(fmt::format("a value is nested more than {} deep", max_depth));
}

void change_entry(const Value& dict, const std::string& key, std::optional<Value> value) {
  spend(2 * (steps_per_entry + key.size() / bytes_per_step));  // The entry, and the note of what it was.
  std::optional<Value> before = exchange_entry(dict.dict(), key, std::move(value));
  if (current != nullptr) current->changes_.push_back({dict, key, std::move(before)});
}

}  // namespace reckon::tmpl
