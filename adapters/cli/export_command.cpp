#include "adapters/cli/export_command.hpp"

#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "replay/export.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"
#include "store/capture_file.hpp"

namespace reckon {
namespace {

std::vector<Key> chosen_objects(const ExportOptions& options, const Reading& reading) {
  std::set<Key> objects;
  for (const std::string& name : options.objects) {
    const Key object = reading.object({name});
    objects.insert(object);
    if (const Key owner = owner_of(reading.history, object); !owner.empty()) objects.insert(owner);
  }
  if (const std::string& ns = options.source.ns; objects.empty() && !ns.empty()) {
    const JournalReader& source = reading.history.reader();
    for (const std::string& kind : source.kinds())
      source.scan_keys(kind, ns + "/", [&](const Key& object) { return objects.insert(object).second; });
    if (objects.empty()) throw std::invalid_argument(fmt::format("there are no records in the namespace {}", ns));
  }
  return {objects.begin(), objects.end()};
}

ExportRequest request_for(const ExportOptions& options, const Reading& reading) {
  ExportRequest request{
      .objects = chosen_objects(options, reading),
      .include_sensitive = options.source.include_sensitive,
      .compress = options.compress || options.output.ends_with(".zst"),
      .build = build_version(),
      .progress = [&](std::uint64_t done, std::uint64_t total) { reading.console.progress("Exporting", done, total); }};
  if (!options.since.empty()) request.since = reading.moment("--since", options.since).since;
  if (!options.until.empty()) request.until = reading.moment("--until", options.until).until;
  if (!options.since.empty() && !options.until.empty() && request.since > next(request.until))
    throw std::invalid_argument(fmt::format("--since {} is after --until {}", options.since, options.until));
  return request;
}

Json to_json(const Exported& exported, const std::string& output) {
  const auto position = [](Seq seq) { return seq == Seq::none ? Json() : Json(number(seq)); };
  return Json::object({{"file", output},
                       {"bytes", exported.bytes},
                       {"records", exported.records},
                       {"decisions", exported.decisions},
                       {"seen", exported.seen},
                       {"censored", exported.censored},
                       {"sensitive", exported.sensitive},
                       {"first", position(exported.first)},
                       {"last", position(exported.last)}});
}

void report(const Exported& exported, const ExportOptions& options, Console& console) {
  if (options.source.json) return console.json(to_json(exported, options.output));
  console.line(console.paint(fmt::format(
      "Exported {} with {} to {} ({}).", counted(exported.records, "record"), counted(exported.decisions, "decision"),
      options.output == "-" ? "standard output" : options.output, counted(exported.bytes, "byte"))));
  if (exported.censored > 0)
    console.line(fmt::format("Censored {} that may hold a Secret's values.", counted(exported.censored, "record")));
}

}  // namespace

int export_command(const ExportOptions& options, Console& console) {
  return run_reporting(console, [&] {
    if (options.output.empty()) throw std::invalid_argument("-o needs the name of a file, or - for standard output");
    CaptureFile file(options.output, options.source.source);
    return run_on_source(options.source, console, [&](const Reading& reading) {
      const Exported exported = export_capture(reading.history.reader(), request_for(options, reading),
                                               [&](std::string_view bytes) { file.write(bytes); });
      file.commit();
      console.end_progress();
      if (exported.records == 0) console.warn("warning: no record was chosen, so the capture is empty");
      if (exported.sensitive > 0) console.warn("warning: the capture may hold a Secret's values");
      Console aside(std::cerr, std::cerr);
      report(exported, options, options.output == "-" || options.output == "/dev/stdout" ? aside : console);
      return 0;
    });
  });
}

Command describe_export() {
  const auto options = std::make_shared<ExportOptions>();
  const Flag::Setter add_object = [options](const std::string& name) { options->objects.push_back(name); };
  return reading_command(
      "export", "Write a capture: one file that replays and explains by itself", options->source,
      {{"-o,--output", &options->output, "FILE", "Compressed if it ends in .zst; - is standard output", true},
       {"--object", add_object, "KIND/NAME", "Only this object's story; may be repeated. -n alone takes a namespace"},
       {"--since", &options->since, "MOMENT", "Nothing earlier, but for what later decisions saw"},
       {"--until", &options->until, "MOMENT", "Nothing later"},
       {"--zstd", &options->compress, "", "Compress, whatever the name"}},
      [options](Console& console) { return export_command(*options, console); });
}

}  // namespace reckon
