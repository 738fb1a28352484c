#include "app/run/deck_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/run/room.hpp"
#include "app/run/size_check.hpp"
#include "app/run/small_deck.hpp"
#include "app/run/start_from.hpp"
#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "io/output/folder.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// All ranks must have the same deck and output folder, so that separate runs are not mixed by mistake. They
/// must also have the same kind of device, so that their field solves give identical bits.
void require_alike(Communicator& ranks, const Device& device, const Deck& deck, const RunOptions& options) {
  std::string run = TONKS_VERSION + deck.resolved + options.output.string();
  for (const NamedFile& file : deck.files) run += std::to_string(file.fingerprint);
  const u64 own = fingerprint_of(run);
  if (ranks.all(own).front() != own)
    throw UsageError(
        "its deck, data files or --output are not those of rank 0. Ranks share one run; set TONKS_MPI=0 to "
        "give each its own.");
  const std::string first = *ranks.first_of(device.kind());
  if (first != device.kind())
    throw UsageError(
        fmt::format("its device ({}) is not of the kind of rank 0's ({}), so their bits would differ. Start "
                    "all ranks on one kind of node, or choose with --device.",
                    device.kind(), first));
}

}  // namespace

/// `work` gets the loop. After a failure, the loop is destroyed while the exception is under way; see
/// ~Recorder.
template <class Work>
void DeckRun::guarded(const Work& work) try {
  std::unique_ptr<RunLoop> loop = std::move(loop_);
  work(loop);
  loop_ = std::move(loop);
} catch (const std::exception& error) {
  record_.error = message_of(error);
  record_.peak_bytes = std::max(record_.peak_bytes, device().peak_bytes());
  try {
    if (folder_) folder_->record_failure(record_);
  } catch (const std::exception& second) {
    listener_.cannot_record_failure(second);
  }
  folder_.reset();
  throw;
}

DeckRun::DeckRun(RunOptions options, RunListener& listener, Communicator& ranks)
    : options_(std::move(options)),
      listener_(listener),
      ranks_(ranks),
      threads_(options_.threads.value_or(choose_threads(ranks))) {
  choose_device_and_read();
  require_alike(ranks, device(), deck_, options_);
  require_room({deck_.problem, *chosen_.device, ranks});
  ranks.barrier();  // nothing is written if any rank rejects the run
  if (ranks.is_first() && !options_.output.empty()) folder_.emplace(options_);
  Resumption from = folder_ && options_.resume ? find_resumption(options_.output, deck_) : Resumption{};
  share_resumption(ranks, deck_, from);
  has_finished_before_ = from.finished;
  if (!from.finished) {
    start(std::move(from));
  } else if (folder_) {
    listener.has_finished_before();
    folder_.reset();
  }
}

void DeckRun::choose_device_and_read() {
  chosen_ = choose_device(options_.device, threads_, {}, ranks_.rank_on_node());
  deck_ =
      options_.deck.read(run_size_check(*chosen_.device, ranks_), start_reader(threads_, options_.output));
  if (options_.device != "auto") return;
  // A resumed run stays on the GPU on which it began.
  bool stays =
      ranks_.is_first() && options_.resume && recorded_device(options_.output / kRecordFile) == "gpu";
  ranks_.broadcast(stays);
  const std::optional<std::string> reason = reason_for_cpu(deck_.problem);
  if (device().is_gpu() && reason && !stays) chosen_ = cpu_because(*reason, threads_);
}

void DeckRun::start(Resumption from) {
  if (from.checkpoint) steering_.serialize(*from.checkpoint);
  if (!steering_.constants.empty()) steered_ = read_steered(steering_, from.step);
  const RunSetting setting{
      {deck().problem, *chosen_.device, ranks_}, deck_, options_, listener_, since_start_, steering_};
  if (folder_) folder_->claim(deck_, from);
  if (ranks_.is_first()) {
    listener_.on_start(setting.run, chosen_.description,
                       from.checkpoint ? std::optional(from.step) : std::nullopt);
    for (const std::string& warning : deck_.warnings) listener_.on_warning(warning);
  }
  record_ = {.version = TONKS_VERSION,
             .device = device().is_gpu() ? "gpu" : "cpu",
             .device_name = device().name(),
             .ranks = ranks_.size(),
             .steps = from.step,
             .peak_bytes = device().peak_bytes(),
             .warnings = deck_.warnings};
  if (folder_) folder_->open(deck_, record_);
  guarded([&](std::unique_ptr<RunLoop>& loop) {
    if (folder_) folder_->store(deck_);
    ranks_.barrier();  // no rank loads particles if the output folder was rejected
    loop = std::make_unique<RunLoop>(setting, from, record_);
  });
  apply_steering();
  record_.startup_seconds = since_start_.seconds();
}

Simulation& DeckRun::simulation() const {
  if (!is_over()) return loop_->simulation();
  throw std::logic_error(
      has_finished_before_
          ? "the run in this folder has finished already. Raise time.steps or time.end to go on."
      : record_.error.empty() ? "the simulation is closed"
                              : "the simulation has failed: " + record_.error);
}

std::optional<std::string> DeckRun::take_batch(i64 end) {
  std::optional<std::string> cause;
  if (!simulation().finished()) guarded([&](const auto& loop) { cause = loop->take_batch(end); });
  return cause;
}

void DeckRun::finish(const std::optional<std::string>& cause) {
  if (is_over()) return;
  guarded([&](std::unique_ptr<RunLoop>& loop) {
    loop->finish(cause.has_value());
    loop.reset();
  });
  if (folder_) folder_->close(record_, cause ? "stopped" : "finished");
  if (ranks_.is_first()) listener_.on_end(deck_.problem, record_, cause);
  folder_.reset();
}

Simulation& DeckRun::solved() {
  Simulation& own = simulation();
  guarded([&](const auto& /*loop*/) { own.solve_present_step(); });
  return own;
}

void DeckRun::set_constant(const std::string& name, double value) {
  if (!std::isfinite(value))
    throw UsageError(
        printable(fmt::format("constants.{}: the value is {}. Give a finite number.", name, value)));
  if (const auto control = std::ranges::find(deck_.problem.controls, name, &Control::constant);
      control != deck_.problem.controls.end())
    throw UsageError(
        fmt::format("constants.{}: {} varies this constant. Remove the control.", name, control->key()));
  const i64 step = solved().step();
  if (!steering_.constants.contains(name)) make_steerable(name);
  require_steerable(deck(), name);
  Steering::Change& change = steering_.constants.at(name);
  change = {step, change.in_field_of(step), value};
  loop_->note_change();
  apply_steering();
}

std::unique_ptr<Deck> DeckRun::read_steered(const Steering& steering, i64 step) const {
  auto next = std::make_unique<Deck>(parse_deck(deck_.text, working_folder_ / options_.deck.file,
                                                options_.deck.overrides, {},
                                                start_reader(threads_, options_.output), steering.names()));
  if (!std::ranges::equal(next->files, deck_.files, {}, &NamedFile::fingerprint, &NamedFile::fingerprint))
    throw UsageError("a data file of the deck has changed since the start of the run. Put it back.");
  for (const std::string& name : steering.names()) {
    if (!steering_.constants.contains(name) || !next->constants.contains(name))
      require_steerable(*next, name);
  }
  steering.set_for_field(*next, step);
  for (std::size_t i = 0; i < deck_.problem.species.size(); ++i)
    next->problem.species[i].tracked = deck_.problem.species[i].tracked;
  return next;
}

// A formula that may change costs time in every step. So a constant is fixed until it is first set. The run
// then moves to a new simulation, through a checkpoint in memory.
void DeckRun::make_steerable(const std::string& name) {
  const i64 step = simulation().step();
  const Formula& present = deck().constants.at(name).present;
  steering_.set_for_field(deck(), step);
  const double before = present({});
  steering_.set_for_field(deck(), step + 1);
  Steering more = steering_;
  more.constants[name] = {step, before, present({})};
  std::unique_ptr<Deck> next;
  try {
    next = read_steered(more, step);
  } catch (const DeckErrors& errors) {
    throw UsageError(fmt::format("'{}' cannot change:{}", name, errors.list()));
  }
  guarded([&](const auto& loop) { loop->move_to(next->problem); });
  steered_ = std::move(next);
  steering_ = std::move(more);
}

void DeckRun::apply_steering() {
  for (const auto& [name, change] : steering_.constants) {
    if (double& parameter = *deck().constants.at(name).parameter.value; parameter != change.value)
      solved().set_parameter(parameter, change.value);
  }
  const std::string note =
      "a program has changed constants or added particles, so deck.toml alone does not repeat this run.";
  if (!steering_.is_empty() && std::ranges::count(record_.warnings, note) == 0)
    record_.warnings.push_back(note);
}

void DeckRun::add_particles(int species, std::span<const PhasePoint> phases,
                            std::span<const double> weights) {
  solved().add_particles(species, phases, weights);
  steering_.has_additions = 1;
  loop_->note_change();
  apply_steering();
}

bool run_deck(const RunOptions& options, RunListener& listener, Communicator& ranks) {
  DeckRun run(options, listener, ranks);
  std::optional<std::string> cause;
  while (!run.is_over() && !run.simulation().finished() && !cause) cause = run.take_batch();
  run.finish(cause);
  ranks.barrier();  // a signal must not end a rank while the first rank is still writing
  return !cause;
}

}  // namespace tonks
