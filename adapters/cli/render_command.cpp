#include "adapters/cli/render_command.hpp"

#include <cstdlib>
#include <ostream>

#include "adapters/cli/run_flags.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/sim/rendering.hpp"
#include "events/yaml_text.hpp"

namespace reckon {
namespace {

sim::Rendering render_files(const std::vector<std::string>& files, const sim::RenderOptions& options) {
  try {
    std::vector<Manifest> manifests;
    for (const std::string& file : files) {
      for (Manifest& manifest : read_manifests(file)) manifests.push_back(std::move(manifest));
    }
    if (manifests.empty()) throw UsageError("the input has no objects");
    return sim::render(manifests, options);
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

int render_command(const RenderFlags& flags, const Environment& environment, Console& console) {
  if (flags.files.empty()) throw UsageError("name a file with -f, or -f - for standard input");
  std::vector<std::string> files = flags.files;
  files.insert(files.end(), flags.more_files.begin(), flags.more_files.end());
  log::configure(log::Level::off, log::Format::text);
  const sim::Rendering rendering = render_files(files, {.systems = chosen_systems(flags.run),
                                                        .settings = resolve_settings(flags.run, environment),
                                                        .ns = chosen_namespaces({.namespaces = {flags.ns}}).front(),
                                                        .openshift = flags.openshift});
  if (flags.json) {
    console.json(Json::object({{"apiVersion", "v1"}, {"kind", "List"}, {"items", rendering.objects}}));
  } else {
    for (const Json& object : rendering.objects) console.out() << "---\n" << to_yaml(object);
  }
  for (const std::string& note : rendering.notes) console.warn(note);
  if (rendering.objects.empty()) console.warn("none of these objects leads to a write");
  for (const std::string& failure : rendering.failures) console.warn(failure);
  return rendering.failures.empty() ? 0 : 1;
}

Command describe_render() {
  const auto flags = std::make_shared<RenderFlags>();
  Command command{
      "render",
      "Print what reckon would make of the given objects, with no cluster",
      {{.names = "-f,--filename",
        .target = &flags->files,
        .value_name = "FILE",
        .help = "YAML or JSON manifests, a directory of them, or - for standard input"},
       {"MORE", &flags->more_files, "", "Further files, as from -f *.yaml"},
       {"-n,--namespace", &flags->ns, "NAME", "For objects that name none"},
       {"--openshift", &flags->openshift, "", "As on a cluster that has Routes"},
       {"--json", &flags->json, "", "Print one JSON List"}},
      [flags] {
        Console console = Console::standard();
        return render_command(*flags, std::getenv, console);
      },
      "Exits with 1 if an object ends in an error, which its status names, and 2 if the input is unusable."};
  add_group(command, "Controllers", setting_flags(flags->run));
  return command;
}

}  // namespace reckon
