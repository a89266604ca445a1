#include "adapters/kube/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>

#include "events/time.hpp"

namespace reckon::log {
namespace {

constexpr std::array<std::string_view, 4> level_names{"debug", "info", "warning", "error"};

std::atomic<Level> threshold = Level::info;
std::atomic<Format> line_format = Format::text;

spdlog::logger& sink() {
  static spdlog::logger logger = [] {
    spdlog::logger made("reckon", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return logger;
}

// Quotes text that could be taken for more than one field, or more than one line.
std::string plain(const Json& value, std::string_view special) {
  const std::string quoted = value.dump();
  const bool bare = !value.str().empty() && quoted.size() == value.str().size() + 2 &&
                    value.str().find_first_of(special) == std::string_view::npos;
  return bare ? value.string() : quoted;
}

}  // namespace

void configure(Level level, Format format) {
  threshold = level;
  line_format = format;
}

bool enabled(Level level) { return level >= threshold; }

void write(Level level, std::string_view message, std::initializer_list<Member> fields) {
  if (!enabled(level)) return;
  const std::string time = format_time(std::chrono::floor<Duration>(std::chrono::system_clock::now()), 3);
  const std::string_view name = level_names.at(static_cast<std::size_t>(level));
  std::string line;
  if (line_format == Format::json) {
    line = Json::object(fields).with("ts", time).with("level", name).with("msg", message).dump();
  } else {
    line = fmt::format("{} {:7} {}", time, name, plain(message, ""));
    for (const auto& [key, value] : fields) {
      if (value) line += fmt::format(" {}={}", key, plain(value, " ="));
    }
  }
  sink().log(spdlog::level::info, line);
}

}  // namespace reckon::log
