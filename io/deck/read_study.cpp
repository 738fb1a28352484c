// Reads [start] and [control.NAME].
#include <fmt/format.h>

#include "io/data/start_file.hpp"
#include "io/deck/parts.hpp"
#include "io/output/folder.hpp"
#include "io/output/run_record.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// A path in a deck starts at the deck. A path on the command line starts at the working directory, like
/// --output.
fs::path place_of_start(const Document& document, const std::string& name) {
  return document.is_overridden("start.from") ? fs::path(name) : document.file().parent_path() / name;
}

/// The run stores the state as a data file, so that it does not need the other folder again.
const NamedFile& read_start_file(const Section& section, const fs::path& place,
                                 const StartReader& read_folder) {
  if (fs::is_regular_file(place)) return section.add_file("from", place, read_file(place, kLargestDataFile));
  if (!fs::is_directory(place))
    throw std::runtime_error(
        fmt::format("there is no folder '{}'. Name the output folder of a run.", place.string()));
  if (const std::string status = recorded_status(place / kRecordFile);
      !status.empty() && status != "finished")
    section.warn(
        "from",
        fmt::format("the status of that run is '{}', so its checkpoint may be far from a steady state.",
                    status));
  if (!read_folder) throw std::runtime_error("this program cannot start from a folder.");
  return section.add_file("from", place / kStartFile, encode_start(read_folder(place)));
}

std::string_view unit_of_column(std::string_view name) {
  if (name.ends_with("_power") || name.find("_loss") != std::string_view::npos) return "W";
  if (name.ends_with("_bias") || name.ends_with("_potential")) return "V";
  return name.ends_with("_current") ? "A" : "";
}

void read_range(const Section& section, const DeckParameter& parameter, Control& control) {
  if (section.has("range")) {
    const std::vector<Entry> ends =
        section["range"].in_unit(parameter.unit).items(2, "the low end and the high end");
    control.low = ends[0].real();
    control.high = ends[1].real();
  } else if (control.first == 0) {
    section.fail("range",
                 fmt::format("missing key. '{}' starts at 0, which tells no scale. Give [low, high].",
                             control.constant));
  } else {
    std::tie(control.low, control.high) = std::minmax({control.first / 10, control.first * 10});
  }
}

void read_control(const Section& section, const Section& top, Problem& problem) try {
  Control control{section.name(), section["vary"].text(), section["hold"].text()};
  control.target = section["at"].in_unit(unit_of_column(control.hold)).real();
  if (!section.is_valid("vary") || !top.is_valid("constants")) return;
  const DeckParameter& parameter = section.reading().scope.parameter(control.constant);
  if (const auto other = std::ranges::find(problem.controls, control.constant, &Control::constant);
      other != problem.controls.end())
    throw ValueError(fmt::format("{} varies this constant too. Choose another.", other->key()));
  if (!parameter.has_effect && top.is_valid("boundary") && top.is_valid("object") && top.is_valid("source") &&
      top.is_valid("fields"))
    throw ValueError(
        fmt::format("no potential, current, source or external field uses '{}'. Choose another constant.",
                    control.constant));
  control.value = parameter.value;
  control.first = *parameter.value;
  read_range(section, parameter, control);
  problem.controls.push_back(std::move(control));
} catch (const ValueError& fault) {
  section.fail("vary", fault.what());
}

}  // namespace

void read_start(const Section& top, Problem& problem, const StartReader& read_folder) {
  if (!top.has("start")) return;
  const Section section = top.table("start");
  const std::string name = section["from"].text();
  if (!section.is_valid("from")) return;
  try {
    const NamedFile& file =
        read_start_file(section, place_of_start(top.reading().document, name), read_folder);
    problem.start = std::make_shared<StartState>(decode_start(file.text));
  } catch (const std::runtime_error& fault) {
    return section.fail("from", fault.what());
  }
  problem.time_origin = section.has("time") ? section["time"].real() : problem.start->time;
  top.reading().scope.set_time_origin(problem.time_origin);
}

void read_controls(const Section& top, Problem& problem) {
  for (const Section& section : top.tables_in("control")) read_control(section, top, problem);
}

}  // namespace tonks
