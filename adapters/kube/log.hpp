// Structured log lines on standard error. Any thread may log.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "events/json.hpp"

namespace reckon::log {

enum class Level : std::uint8_t { debug, info, warning, error, off };
enum class Format : std::uint8_t { text, json };

void configure(Level level, Format format);
bool enabled(Level level);

// One line for each call, whatever the message and the fields hold.
void write(Level level, std::string_view message, std::initializer_list<Member> fields = {});

inline void debug(std::string_view message, std::initializer_list<Member> fields = {}) {
  write(Level::debug, message, fields);
}
inline void info(std::string_view message, std::initializer_list<Member> fields = {}) {
  write(Level::info, message, fields);
}
inline void warn(std::string_view message, std::initializer_list<Member> fields = {}) {
  write(Level::warning, message, fields);
}
inline void error(std::string_view message, std::initializer_list<Member> fields = {}) {
  write(Level::error, message, fields);
}

}  // namespace reckon::log
