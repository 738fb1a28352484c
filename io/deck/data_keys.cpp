// The keys of [table.NAME].
#include "io/deck/key_tables.hpp"

namespace tonks {
namespace {

// clang-format off
constexpr auto kDataKeys = std::to_array<Key>({
  {.path = "table.NAME.file", .type = Type::text,
   .help = "A text file with rows of numbers, a VTK image (.vti), or an openPMD file (.h5). Any formula can then use "
           "NAME.COLUMN(…), which interpolates linearly and gives the value in SI units."},
  {.path = "table.NAME.columns", .type = Type::text, .shape = Shape::list, .otherwise = "the names and units that the file states",
   .help = "The name and the unit of each column, such as [\"r mm\", \"z mm\", \"Br T\", \"Bz T\"]. For a text file, list all "
           "columns in their order. For an image, list the axes and the arrays that you use, by their names."},
  {.path = "table.NAME.of", .type = Type::text, .shape = Shape::list,
   .help = "The one to four columns that are the arguments, in the order in which formulas give them."},
  {.path = "table.NAME.outside", .type = Type::choice, .choices = "error hold zero", .fallback = "'error'",
   .help = "What a formula gets beyond the ends of the table, and where the table has NaN: an error, the nearest valid "
           "value, or 0."},
  {.path = "table.NAME.period", .type = Type::real, .range = kPositive, .otherwise = "none",
   .help = "A table of one argument repeats with this period, which begins at its first row. The period may have a "
           "unit like that of the argument. A bare number is in SI units."},
  {.path = "table.NAME.skip", .type = Type::integer, .range = kNotNegative, .otherwise = "0",
   .help = "The number of lines at the top of a text file that are not rows. It is needed only if one of these lines "
           "has nothing but numbers."},
  {.path = "table.NAME.resample", .type = Type::integer, .shape = Shape::list, .range = {3, 1e5},
   .otherwise = "chosen from the number of rows, if they form no grid",
   .help = "The largest number of lattice points along each argument, on which scattered points are resampled."},
  {.path = "table.NAME.iteration", .type = Type::integer, .range = kNotNegative, .otherwise = "the last",
   .help = "The iteration of an openPMD file."},
});
// clang-format on

}  // namespace

std::span<const Key> data_keys() { return kDataKeys; }

}  // namespace tonks
