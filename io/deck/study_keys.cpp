// The keys of [control.NAME] and [start].
#include "io/deck/key_tables.hpp"

namespace tonks {
namespace {

// clang-format off
constexpr auto kStudyKeys = std::to_array<Key>({
  {.path = "control.NAME.vary", .type = Type::text,
   .help = "The name of the constant that the control adjusts. Potentials, currents, sources and external fields follow "
           "it. Its value in [constants] is the first guess."},
  {.path = "control.NAME.hold", .type = Type::text,
   .help = "The column of cycles.csv that the control holds, such as \"x_low_power\"."},
  {.path = "control.NAME.at", .type = Type::real,
   .help = "The value at which the column is held, in the unit of the column."},
  {.path = "control.NAME.range", .type = Type::real, .shape = Shape::list,
   .otherwise = "from a tenth of the first guess to ten times the first guess",
   .help = "The limits [low, high] of the constant. A constant that starts at 0 or may change its sign needs this key."},
  {.path = "start.from", .type = Type::text, .otherwise = "none",
   .help = "The output folder of another run, whose newest checkpoint is the initial state of this run. The particles are "
           "resampled to the weights of this deck. The folder is not changed."},
  {.path = "start.time", .type = Type::real, .unit = "s", .otherwise = "the time of the checkpoint, which keeps the RF phase",
   .help = "The value of t in the formulas when this run begins. The times in the output files begin at 0."},
});
// clang-format on

}  // namespace

std::span<const Key> study_keys() { return kStudyKeys; }

}  // namespace tonks
