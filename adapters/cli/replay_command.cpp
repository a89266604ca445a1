#include "adapters/cli/replay_command.hpp"

#include <memory>

#include "actors/systems.hpp"
#include "adapters/cli/replay_report.hpp"
#include "adapters/cli/replay_stop.hpp"
#include "adapters/cli/run_options.hpp"
#include "replay/naming.hpp"

namespace reckon {
namespace {

Key chosen_actor(const ReplayOptions& options, const Reading& reading) {
  if (options.object.empty() && !options.source.ns.empty()) throw std::invalid_argument("-n needs --object");
  if (options.object.empty()) return {};
  const Key object = reading.object({options.object});
  const Key owner = owner_of(reading.history, object);
  return owner.empty() ? object : owner;
}

}  // namespace

int replay_command(const ReplayOptions& options, const FindKind& find_kind, Console& console) {
  return run_reporting(console, [&] {
    const VerifyOptions how{
        .settings = assigned_settings(options.settings),
        .systems = all_systems(),
        .include_sensitive = options.source.include_sensitive,
        .progress = [&](std::uint64_t done, std::uint64_t total) { console.progress("Replaying", done, total); }};
    return run_on_source(options.source, console, [&](const Reading& reading) {
      const JournalReader& source = reading.history.reader();
      if (!options.stop_at.empty()) {
        Rerunner rerunner(source, find_kind, how.settings, how.systems);
        return replay_one(options, reading, rerunner);
      }
      const ReplayVerdict verdict = verify(source, find_kind, chosen_actor(options, reading), how);
      if (options.source.json) {
        console.json(to_json(verdict).with("cutShort", Json(source.cut_short()).unless_empty()));
      } else {
        print_verdict(verdict, console);
      }
      return verdict.diverged == 0 ? 0 : 1;
    });
  });
}

Command describe_replay() {
  const auto options = std::make_shared<ReplayOptions>();
  const Flag::Setter add_setting = [options](const std::string& text) { options->settings.push_back(text); };
  Command command = reading_command(
      "replay", "Make the recorded decisions again, and preview an upgrade or a setting", options->source,
      {{"--object", &options->object, "KIND/NAME", "Only this object's decisions"},
       {"--set", add_setting, "SETTING=VALUE", "Replay with this setting of `reckon run`; may be repeated"},
       {"--stop-at", &options->stop_at, "SEQ", "Replay only this decision, and stop before it under a debugger"}},
      [options](Console& console) { return replay_command(*options, find_actor_kind, console); });
  command.footer = "Exits with 0 if all are identical, 1 if any diverged, and 2 if the source is unreadable.";
  return command;
}

}  // namespace reckon
