#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "app/cli/exit_status.hpp"
#include "app/cli/options.hpp"
#include "app/run/choose_device.hpp"
#include "app/run/stopwatch.hpp"
#include "app/verify/report.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {
namespace {

namespace po = boost::program_options;

struct Options {
  std::string device = "auto";
  std::optional<std::string> json;
  std::string keep;
  int seeds = 1;
  bool full = false;
  bool list = false;
};

int run_cases(const std::vector<Case>& cases, const Options& options) {
  const std::string device = choose_device(options.device, choose_threads()).description;
  std::vector<Trial> trials;
  try {  // report a bad path before the cases run, because they take minutes
    if (options.json) write_file(*options.json, json_report(device, trials));
    const std::filesystem::path keep = options.keep;
    if (exists(keep) && !(is_directory(keep) && is_empty(keep)))
      throw std::runtime_error("--keep needs a new or an empty folder, which " + printable(options.keep) +
                               " is not.");
    if (!keep.empty()) create_directories(keep);
  } catch (const std::runtime_error& fault) {
    throw UsageError(fault.what());
  }
  std::cerr << "Running the reference plasmas on " << device << '\n';
  std::cout << table_header() << std::flush;
  const Stopwatch watch;
  int failed = 0;
  int skipped = 0;
  for (const Case& reference : cases) {
    for (int seed = 0; seed < options.seeds; ++seed) {
      const std::string kept =
          options.keep.empty() ? "" : fmt::format("{}/{}_{}.out", options.keep, reference.name, seed);
      const Trial& trial = trials.emplace_back(run_trial(reference, options.device, seed, kept));
      skipped += trial.skipped ? 1 : 0;
      failed += trial.passed() || trial.skipped ? 0 : 1;
      std::cout << table_rows(trial) << std::flush;
    }
  }
  if (options.json) write_file(*options.json, json_report(device, trials));
  std::cerr << fmt::format("{} passed and {} failed{}, in {}.\n", std::ssize(trials) - failed - skipped,
                           failed, skipped > 0 ? fmt::format(", with {} skipped", skipped) : "",
                           duration_text(watch.seconds()));
  return all_passed(trials) ? 0 : 1;
}

int verify(const Arguments& arguments) {
  Options options;
  CommandLine line(
      "tonks-verify [OPTION]... [CASE]...\nRuns reference plasmas, and holds them against theory. A CASE is "
      "a name, or the start of names.");
  line.options()("device", po::value(&options.device)->value_name("NAME"),
                 "auto (the default), cpu, gpu or gpu:N");
  line.options()("full", po::bool_switch(&options.full), "also run the long cases");
  line.options()("seeds", po::value(&options.seeds)->value_name("N"),
                 "run each case with the seeds 0 to N - 1");
  line.options()("json", po::value<std::string>()->value_name("FILE")->notifier([&](const auto& file) {
    options.json = file;
  }),
                 "also write the results as JSON");
  line.options()("keep", po::value(&options.keep)->value_name("DIR"),
                 "keep the last run of each case, as DIR/CASE_SEED.out; DIR must be new or empty");
  line.options()("list", po::bool_switch(&options.list), "list the cases, and run none");
  if (!line.parse(arguments, 0, arguments.size())) return 0;
  if (options.seeds < 1) throw UsageError(fmt::format("--seeds is {}. Use 1 or more.", options.seeds));
  const std::vector<Case> cases = options.list && line.operands().empty()
                                      ? all_cases()
                                      : choose_cases(line.operands(), options.full || options.list);
  if (!options.list) return run_cases(cases, options);
  constexpr std::array<const char*, 3> kLengths{"", " (with --full)", " (by name alone)"};
  for (const Case& one : cases)
    std::cout << fmt::format("{:25} {}{}\n", one.name, one.description,
                             kLengths.at(static_cast<int>(one.length)));
  return 0;
}

}  // namespace
}  // namespace tonks

int main(int argc, char** argv) {
  return tonks::exit_status_of("tonks-verify", [&] { return tonks::verify({argv + 1, argv + argc}); });
}
