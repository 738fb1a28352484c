// A verification case runs decks from inputs/ with the program `tonks`, and compares the results with theory.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/cli/process.hpp"
#include "app/run/table.hpp"
#include "app/verify/fit.hpp"
#include "core/base/portable.hpp"
#include "io/output/folder.hpp"
#include "io/output/run_record.hpp"

namespace tonks {

struct Measurement {
  enum class Test { relative, absolute, at_least, between };  ///< `between`: expected ≤ measured ≤ tolerance

  std::string quantity;
  double measured;
  double expected;
  double tolerance;
  Test test = Test::relative;

  [[nodiscard]] double error() const {
    return (measured - expected) / (test == Test::relative ? std::abs(expected) : 1);
  }
  /// A NaN fails.
  [[nodiscard]] bool passed() const {
    if (test == Test::between) return measured >= expected && measured <= tolerance;
    return test == Test::at_least ? measured >= expected : std::abs(error()) <= tolerance;
  }
};

using Measurements = std::vector<Measurement>;
using Overrides = std::vector<std::string>;

/// Runs decks on one device, with one seed.
class CaseRunner {
 public:
  /// With `threads` = 0, the program chooses the number of threads. More than one rank is started with
  /// mpirun.
  CaseRunner(std::string device, u64 seed, int threads = 0, int ranks = 1)
      : device_(std::move(device)), seed_(seed), threads_(threads), ranks_(ranks) {}

  /// Runs inputs/DECK.toml, and returns the history. Writes field files only if `fields` is true. Throws if
  /// the program fails.
  Table run(const std::string& deck, const Overrides& overrides = {}, bool fields = false);

  /// Reads an array from the last file of a series of the last run, such as "fields" or "histograms/eepf".
  [[nodiscard]] std::vector<double> last_array(const std::string& series, const std::string& name) const;

  /// The means of the cycles.csv of the last run.
  [[nodiscard]] StudyRecord study() const { return recorded_study(output() / kRecordFile).value(); }

  /// The decks that have been run, each with its overrides.
  [[nodiscard]] const std::vector<std::vector<std::string>>& runs() const { return runs_; }

  [[nodiscard]] u64 seed() const { return seed_; }

  /// The output folder of the last run.
  [[nodiscard]] std::filesystem::path output() const { return scratch_.path() / "run.out"; }

 private:
  std::string device_;
  u64 seed_;
  int threads_;
  int ranks_;
  ScratchFolder scratch_;
  std::vector<std::vector<std::string>> runs_;
};

/// A case needs external data files that are not available. The case is skipped.
class MissingData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Finds a file in TONKS_DATA_PATH. Throws MissingData if the file is not found.
std::filesystem::path data_file(const std::string& name);

struct Case {
  /// When the case runs: by default, with --full, or only if it is named, because it takes hours on a CPU.
  enum class Length { usual, full, hours };

  std::string name;
  std::string description;
  std::function<Measurements(CaseRunner&)> measure;
  Length length = Length::usual;
};

std::vector<Case> all_cases();

/// Selects cases by name. An empty list selects all cases. A name that matches no case exactly is a prefix. A
/// long case needs its exact name, or `full` if its length is Length::full. Throws a UsageError.
std::vector<Case> choose_cases(const std::vector<std::string>& names, bool full);

std::vector<Case> wave_cases();
std::vector<Case> instability_cases();
std::vector<Case> orbit_cases();
std::vector<Case> convergence_cases();
std::vector<Case> conservation_cases();
std::vector<Case> electrostatic_cases();
std::vector<Case> device_cases();
std::vector<Case> swarm_cases();
std::vector<Case> coulomb_cases();
std::vector<Case> chemistry_cases();
std::vector<Case> discharge_cases();
std::vector<Case> study_cases();
std::vector<Case> round_grid_cases();
std::vector<Case> population_cases();
std::vector<Case> user_data_cases();
std::vector<Case> probe_cases();
std::vector<Case> boltzmann_cases();
std::vector<Case> distribution_cases();
std::vector<Case> exb_benchmark_cases();

/// The published ion density of a case of Turner's benchmark, in the middle of the gap. Throws MissingData.
double turner_central_density(int number);
/// Compares the last run of `runner` with a case of Turner's benchmark.
Measurements judge_turner(const CaseRunner& runner, int number);

/// ωp = √(n·e²/(ε₀·mₑ)), in rad/s, for a density in m⁻³.
double electron_plasma_frequency(double density);

/// A Fourier mode of the potential as a function of time. The time is in units of 1/`frequency`.
Signal mode_signal(const Table& history, const std::string& mode, double frequency);

/// An azimuthal Fourier mode of the potential, from the probes p0, p1, …, which divide a circle evenly.
Signal ring_mode(const Table& history, int probes, int number);

/// The mean of a column, without the first fraction `part` of its rows.
double mean_after(const std::vector<double>& column, double part);

/// The largest change of a column from its first value.
double largest_change(const std::vector<double>& column);

}  // namespace tonks
