#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/exit_status.hpp"
#include "app/cli/launch.hpp"
#include "app/cli/options.hpp"
#include "app/cli/stop_request.hpp"
#include "app/cli/wall_time.hpp"
#include "core/base/error.hpp"
#include "io/deck/reference.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

namespace po = boost::program_options;

constexpr const char* kUsage = R"(Tonks, an electrostatic particle-in-cell plasma simulator.

Usage:
  tonks run DECK [OPTION]...     run a deck
  tonks sweep DECK --vary 'KEY=[A, B, ...]'... [OPTION]...
                                 run a deck for each of several values
  tonks check DECK [OPTION]...   validate a deck, and report resolution, memory and output size
  tonks devices                  list CPUs and GPUs, and whether this build can use each
  tonks examples [NAME]          list the example decks, or copy one here to start from
  tonks keys [PREFIX]            print the deck reference
  tonks --version | --help

`tonks COMMAND --help` lists a command's options. Under mpirun or srun, the ranks share one run.
Exit status: 0 finished; 1 the run failed; 2 bad deck or usage, and nothing was run; 3 stopped
early, with a checkpoint.
)";

void add_overrides(CommandLine& line, DeckOptions& deck) {
  line.options()("set", po::value(&deck.overrides)->value_name("KEY=VALUE"),
                 "override a key of the deck, such as time.steps=50; may be repeated");
}

/// Adds the options that `run` and `sweep` share, and parses the arguments. Returns false after --help.
bool parse_run(CommandLine& line, const Arguments& arguments, const char* suffix, RunOptions& options,
               bool& quiet) {
  std::optional<std::string> output;
  line.options()(
      "output",
      po::value<std::string>()->value_name("DIR")->notifier([&](const auto& text) { output = text; }),
      fmt::format("the folder for the results (default: the deck's name with {}, here)", suffix).c_str());
  add_overrides(line, options.deck);
  line.options()("device", po::value(&options.device)->value_name("NAME"),
                 "auto (the default: a usable GPU, unless the deck is tiny), cpu, gpu or gpu:N");
  line.options()("threads",
                 po::value<int>()->value_name("N")->notifier([&](int count) { options.threads = count; }),
                 "threads of each rank on the CPU (default: one for each core that it may use)");
  line.options()("overwrite", po::bool_switch(&options.overwrite),
                 "replace the results that the folder holds");
  line.options()("resume", po::bool_switch(&options.resume),
                 "go on from the folder's checkpoint, or start if it has none");
  line.options()("max-wall-time",
                 po::value<std::string>()->value_name("TIME")->notifier(
                     [&](const auto& text) { options.max_wall_seconds = parse_wall_time(text); }),
                 "stop with a checkpoint after this time, such as 23h30m or 1-00:00:00");
  line.options()("quiet", po::bool_switch(&quiet), "print only warnings and errors");
  if (!line.parse(arguments, 1, 1)) return false;
  if (options.resume && options.overwrite)
    throw UsageError("--resume keeps the results that --overwrite removes. Give one of them.");
  if (output && output->empty()) throw UsageError("--output is empty. Name a folder.");
  if (options.threads && (*options.threads < 1 || *options.threads > 4096)) {
    throw UsageError(fmt::format("--threads is {}. Use 1 to 4096.", *options.threads));
  }
  options.deck.file = line.operands().front();
  options.output = output.value_or(options.deck.file.stem().string() + suffix);
  return true;
}

/// Returns the exit status.
int run(const Arguments& arguments, Communicator& ranks) {
  RunOptions options;
  bool quiet = false;
  CommandLine line("tonks run DECK [OPTION]...");
  if (!parse_run(line, arguments, ".out", options, quiet)) return 0;
  return run_command(options, quiet, ranks) ? 0 : 3;
}

int sweep(const Arguments& arguments) {
  SweepOptions options;
  std::vector<std::string> lists;
  CommandLine line("tonks sweep DECK --vary 'KEY=[A, B, ...]'... [OPTION]...");
  line.options()("vary", po::value(&lists)->value_name("KEY=[A, B, ...]"),
                 "the values of a key; several lists give all combinations");
  line.options()("warm", po::bool_switch(&options.warm),
                 "start each run from the run before it in the last list");
  line.options()("jobs",
                 po::value<int>()->value_name("N")->notifier([&](int count) { options.jobs = count; }),
                 "runs at a time (default: one for each GPU, or else for each core)");
  if (!parse_run(line, arguments, ".sweep", options.run, options.quiet)) return 0;
  if (lists.empty()) throw UsageError("a sweep needs --vary, such as --vary 'constants.V=[100, 200]'.");
  if (options.jobs && *options.jobs < 1)
    throw UsageError(fmt::format("--jobs is {}. Use 1 or more.", *options.jobs));
  for (const std::string& list : lists) options.lists.push_back(parse_value_list(list));
  return sweep_command(options);
}

void check(const Arguments& arguments) {
  DeckOptions deck;
  CommandLine line("tonks check DECK [OPTION]...");
  add_overrides(line, deck);
  int ranks = 1;
  line.options()("ranks", po::value(&ranks)->value_name("N"), "report the memory of each of so many ranks");
  if (!line.parse(arguments, 1, 1)) return;
  if (ranks < 1) throw UsageError(fmt::format("--ranks is {}. Use 1 or more.", ranks));
  deck.file = line.operands().front();
  check_command(deck, ranks);
}

void devices(const Arguments& arguments) {
  if (CommandLine("tonks devices").parse(arguments, 0, 0)) devices_command();
}

void examples(const Arguments& arguments) {
  CommandLine line("tonks examples [NAME]");
  if (line.parse(arguments, 0, 1))
    examples_command(line.operands().empty() ? std::nullopt : std::optional(line.operands().front()));
}

void keys(const Arguments& arguments) {
  bool markdown = false;
  CommandLine line("tonks keys [PREFIX]");
  line.options()("markdown", po::bool_switch(&markdown), "print all keys as the manual's page");
  if (!line.parse(arguments, 0, 1)) return;
  const std::string prefix = line.operands().empty() ? "" : line.operands().front();
  if (markdown && !prefix.empty()) throw UsageError("--markdown prints all keys, and takes no PREFIX.");
  std::cout << (markdown ? reference_markdown() : reference_text(prefix));
}

int dispatch(const Arguments& arguments) {
  if (arguments.empty()) throw UsageError(std::string("no command was given.\n\n") + kUsage);
  const std::string& command = arguments.front();
  const Arguments rest(arguments.begin() + 1, arguments.end());
  if (command == "run") return work_on_ranks("tonks", [&](Communicator& ranks) { return run(rest, ranks); });
  if (is_secondary_rank()) return 0;
  if (command == "sweep") return sweep(rest);
  if (command == "check") {
    check(rest);
  } else if (command == "devices") {
    devices(rest);
  } else if (command == "examples") {
    examples(rest);
  } else if (command == "keys") {
    keys(rest);
  } else if (command == "--help" || command == "-h" || command == "help") {
    std::cout << kUsage;
  } else if (command == "--version") {
    std::cout << "tonks " TONKS_VERSION "\n";
  } else {
    const std::string meant = command.ends_with(".toml")
                                  ? "run " + command
                                  : nearest(command, {"run", "sweep", "check", "devices", "examples", "keys",
                                                      "--help", "--version"});
    throw UsageError(
        printable(fmt::format("unknown command '{}'. Did you mean `tonks {}`?", command, meant)));
  }
  return 0;
}

}  // namespace
}  // namespace tonks

int main(int argc, char** argv) {
  return tonks::exit_status_of("tonks", [&] { return tonks::dispatch({argv + 1, argv + argc}); });
}
