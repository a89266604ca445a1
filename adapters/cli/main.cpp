// The command line. This is the only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

#include "adapters/cli/command.hpp"
#include "adapters/cli/completion.hpp"
#include "adapters/cli/terminal.hpp"

namespace reckon {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

CLI::Option* add_target(CLI::App& command, const Flag& flag) {
  if (const auto* on = std::get_if<bool*>(&flag.target)) return command.add_flag(flag.names, **on);
  if (const auto* text = std::get_if<std::string*>(&flag.target))
    return command.add_option(flag.names, **text)->default_str(**text)->take_last();
  if (const auto* list = std::get_if<std::vector<std::string>*>(&flag.target)) {
    // Each use of a flag takes one value, so that it cannot swallow the positional arguments after it.
    return command.add_option(flag.names, **list)->allow_extra_args(flag.names.front() != '-');
  }
  CLI::Option* option = flag.value_name.empty() ? command.add_flag(flag.names) : command.add_option(flag.names);
  return option->default_str(flag.shown_default)->take_all()->each(std::get<Flag::Setter>(flag.target));
}

void add_command(CLI::App& app, const Command& described) {
  CLI::App& command = *app.add_subcommand(described.name, described.help);
  command.footer(described.footer);
  for (const Flag& flag : described.flags) {
    CLI::Option* option = add_target(command, flag);
    option->description(flag.help)->type_name(flag.value_name)->required(flag.required);
    option->group(flag.help.empty() ? "" : flag.group);
    if (flag.commas) option->delimiter(',');
  }
}

std::vector<CommandSummary> summarise(const CLI::App& app) {
  std::vector<CommandSummary> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandSummary& summary = commands.emplace_back(CommandSummary{command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_lnames().empty() || option->get_group().empty()) continue;
      summary.flags.push_back(
          {option->get_lnames().front(), option->get_description(), option->get_items_expected_max() > 0});
    }
  }
  return commands;
}

// In reverse, as CLI11 takes them. Go's programs also accept `-flag` for `--flag`, and manifests may rely on that.
// Other commands keep to kubectl's way, in which `-nteam` is `-n team`.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> arguments;
  const bool as_in_go = argc == 2 || (argc > 2 && std::string_view(argv[1]) == "run");
  for (int i = argc - 1; i > 0; --i) {
    const std::string argument = argv[i];
    const bool go_style =
        as_in_go && argument.size() > 3 && argument[0] == '-' && argument[1] >= 'a' && argument[1] <= 'z';
    arguments.push_back(go_style ? "-" + argument : argument);
  }
  return arguments;
}

int complain(std::string_view message, int status) {
  std::cerr << "reckon: " << printable(message) << '\n';
  return status;
}

int dispatch(int argc, char** argv) {
  CLI::App app("A Kubernetes operator for notebooks, which journals every input and can replay every decision.",
               "reckon");
  app.set_version_flag("--version", "reckon " + build_version());
  app.get_formatter()->column_width(42);
  app.require_subcommand(0, 1);

  const std::vector<Command> commands = all_commands();
  for (const Command& command : commands) add_command(app, command);
  std::string shell;
  CLI::App& completion = *app.add_subcommand("completion", "Print a completion script for a shell");
  completion.add_option("SHELL", shell)->required()->check(CLI::IsMember({"bash", "zsh", "fish"}));

  try {
    app.parse(arguments_of(argc, argv));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    return complain(std::string(error.what()) + " (see --help)", exit_usage);
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  if (!completion.parsed()) {
    std::cerr << app.help();
    return exit_usage;
  }
  std::cout << completion_script(shell, summarise(app));
  return 0;
}

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  try {
    return reckon::dispatch(argc, argv);
  } catch (const reckon::UsageError& error) {
    return reckon::complain(error.what(), reckon::exit_usage);
  } catch (const std::exception& error) {
    return reckon::complain(error.what(), reckon::exit_failure);
  }
}
