#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <iostream>

#include "app/benchmark/bench.hpp"
#include "app/cli/exit_status.hpp"
#include "app/cli/options.hpp"
#include "app/run/choose_device.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {
namespace {

namespace po = boost::program_options;

std::vector<std::string> names_of(const std::vector<Part>& parts) {
  std::vector<std::string> names(parts.size());
  std::transform(parts.begin(), parts.end(), names.begin(), std::mem_fn(&Part::name));
  return names;
}

std::vector<Part> choose_parts(std::vector<Part> parts, const Arguments& names) {
  const std::vector<std::string> known = names_of(parts);
  for (const std::string& name : names) {
    if (std::count(known.begin(), known.end(), name) == 0)
      throw UsageError(
          printable(fmt::format("this device has no part '{}'. Choose {}.", name, alternatives(known))));
  }
  std::erase_if(parts, [&](const Part& part) {
    return !names.empty() && std::count(names.begin(), names.end(), part.name) == 0;
  });
  return parts;
}

int benchmark(const Arguments& arguments) {
  std::string device = "auto";
  std::string json = "benchmark.json";
  std::string warpx = beside_program("inputs/benchmark/warpx");
  int repeats = 3;
  CommandLine line(fmt::format(
      "tonks-benchmark [OPTION]... [PART]...\nTimes Tonks, checks the physics of each run, and holds the "
      "rates against their targets.\n"
      "The status is 1 if a run fails or is wrong, and 0 even if a target is missed.\nA GPU's parts: {}\nA "
      "CPU's parts: {}",
      fmt::join(names_of(gpu_parts()), " "), fmt::join(names_of(cpu_parts({})), " ")));
  line.options()("device", po::value(&device)->value_name("NAME"), "auto (the default), cpu, gpu or gpu:N");
  line.options()("json", po::value(&json)->value_name("FILE"),
                 "where the figures go (default: benchmark.json)");
  line.options()("repeats", po::value(&repeats)->value_name("N"),
                 "the runs of which the median counts (default: 3)");
  line.options()("warpx", po::value(&warpx)->value_name("DIR"),
                 "other decks thermal2d.in, thermal3d.in, thermal_rz.in and turner1.in, with which WarpX is "
                 "timed on a CPU if it is on the PATH");
  if (!line.parse(arguments, 0, arguments.size())) return 0;
  if (repeats < 1) throw UsageError(fmt::format("--repeats is {}. Use 1 or more.", repeats));
  auto [opened, description] = choose_device(device, choose_threads());
  const std::vector<Part> parts =
      choose_parts(opened->is_gpu() ? gpu_parts() : cpu_parts(warpx), line.operands());
  opened.reset();
  Bench bench(device, repeats);
  write_file(json, bench.json(description));
  std::cout << "Tonks " TONKS_VERSION " on " << description << '\n';
  int status = 0;
  for (const Part& part : parts) {
    try {
      part.run(bench);
    } catch (const MissingData& lack) {
      std::cerr << part.name << " is left out: " << lack.what() << '\n';
    } catch (const std::runtime_error& fault) {
      std::cerr << part.name << " has failed: " << fault.what() << '\n';
      status = 1;
    }
    write_file(json, bench.json(description));
  }
  return status;
}

}  // namespace
}  // namespace tonks

int main(int argc, char** argv) {
  return tonks::exit_status_of("tonks-benchmark", [&] { return tonks::benchmark({argv + 1, argv + argc}); });
}
