#include "adapters/cli/ui_command.hpp"

#include <fmt/core.h>

#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <ostream>

#include "adapters/cli/journal_command.hpp"
#include "adapters/cli/stop_signals.hpp"
#include "adapters/http/server.hpp"
#include "adapters/http/viewer/viewer.hpp"

namespace reckon {
namespace {

struct UiOptions {
  SourceOptions source;
  std::string port = "0";
};

std::string loopback_address(const std::string& port) {
  std::uint16_t value = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), value);
  if (error != std::errc() || end != port.data() + port.size())
    throw UsageError(fmt::format(R"(--port must be a number from 0 to 65535, not "{}")", port));
  return fmt::format("127.0.0.1:{}", value);
}

void announce(const SourceOptions& options, int port, Console& console) {
  const std::string url = fmt::format("http://127.0.0.1:{}/", port);
  if (options.json) {
    console.json(Json::object({{"url", url}, {"port", port}}));
  } else {
    console.line(fmt::format("Open {} to see {}. Ctrl-C ends the viewer.", console.paint(url, Style::strong),
                             console.paint(options.source)));
  }
  console.out().flush();
}

int serve(const SourceOptions& options, const std::string& address, Console& console) {
  std::atomic<bool> serving = false;
  StopSignals::block();
  // Reading a large capture cannot be interrupted, and leaves nothing to tidy.
  const StopSignals signals([&] {
    if (!serving.exchange(false)) std::_Exit(128 + SIGINT);
    serving.notify_one();
  });
  JournalReader reader = JournalReader::open(
      options.source, [&](std::uint64_t done, std::uint64_t total) { console.progress("Reading", done, total); });
  if (!reader.cut_short().empty()) console.warn("warning: " + reader.cut_short());
  const HttpServer server({.purpose = "the viewer",
                           .address = address,
                           .routes = viewer::routes(std::move(reader), {options.source, options.include_sensitive})});
  serving = true;
  announce(options, server.port(), console);
  serving.wait(true);
  return 0;
}

int ui_command(const UiOptions& options) {
  const std::string address = loopback_address(options.port);
  Console console = Console::standard();
  try {
    return serve(options.source, address, console);
  } catch (const std::exception& error) {
    console.warn(error.what());
    return 2;
  }
}

}  // namespace

Command describe_ui() {
  const auto options = std::make_shared<UiOptions>();
  std::vector<Flag> flags = source_flags(options->source);
  std::erase_if(flags, [&](const Flag& flag) { return flag.names.ends_with("--namespace"); });
  flags.push_back({"--port", &options->port, "PORT", "The port on 127.0.0.1; 0 picks a free one"});
  return {"ui", "Browse a journal or a capture in a web browser", std::move(flags),
          [options] { return ui_command(*options); }};
}

}  // namespace reckon
