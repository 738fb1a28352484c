// The module tonks._engine. Its stub is tools/python/tonks/_engine.pyi.
//
// Arrays pass as the bytes of doubles, so that the module does not depend on the version of NumPy. Only
// `take_batch` releases the interpreter's lock.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "app/python/interactive_run.hpp"
#include "app/run/start_from.hpp"
#include "core/base/error.hpp"

namespace tonks {
namespace {

namespace py = pybind11;

py::bytearray to_bytes(const std::vector<double>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)};
}

std::vector<double> from_bytes(std::string_view bytes) {
  std::vector<double> values(bytes.size() / sizeof(double));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(double));
  return values;
}

std::unique_ptr<InteractiveRun> open_run(const std::string& file, const std::optional<std::string>& text,
                                         const std::vector<std::string>& overrides, const std::string& output,
                                         const std::string& device, std::optional<int> threads,
                                         bool overwrite, bool resume) {
  return std::make_unique<InteractiveRun>(
      RunOptions{{file, overrides, text}, output, device, threads, overwrite, resume});
}

std::vector<std::string> check_deck(const std::string& file, const std::optional<std::string>& text,
                                    const std::vector<std::string>& overrides) {
  return DeckOptions{file, overrides, text}.read({}, start_reader(1, {})).warnings;
}

/// Each row has the position, the velocity and the real particles.
py::tuple particle_rows(InteractiveRun& own, const std::string& name) {
  const int index = own.species_index(name);
  const Species& species = own.problem().species[index];
  std::vector<double> rows;
  for (const ParticleRecord& one : own.run().solved().particles(index)) {
    rows.insert(rows.end(), one.position.begin(), one.position.end());
    rows.insert(rows.end(), one.velocity.begin(), one.velocity.end());
    rows.push_back(one.weight * species.weight);
  }
  return py::make_tuple(to_bytes(rows), species.weighted);
}

std::vector<std::tuple<std::string, double, double, int>> grid_axes(const InteractiveRun& own) {
  const Grid& grid = own.problem().grid;
  std::vector<std::tuple<std::string, double, double, int>> axes(grid.dimensions);
  for (int axis = 0; axis < grid.dimensions; ++axis)
    axes[axis] = {axis_name(grid, axis), grid.lower[axis], grid.size[axis], grid.cells[axis]};
  return axes;
}

std::map<std::string, double> present_constants(InteractiveRun& own) {
  std::map<std::string, double> values;
  for (const auto& [name, constant] : own.run().deck().constants) values[name] = constant.present({});
  return values;
}

void define_run(py::module_& module) {
  py::class_<InteractiveRun>(module, "InteractiveRun")
      .def(py::init(&open_run))
      .def("is_over", [](InteractiveRun& own) { return own.run().is_over(); })
      .def("step", [](InteractiveRun& own) { return own.run().record().steps; })
      .def("last_step", [](InteractiveRun& own) { return own.run().simulation().problem().steps; })
      .def("step_limit", [](InteractiveRun& own) { return own.problem().steps; })
      .def("time_at", [](InteractiveRun& own, i64 step) { return own.problem().time_at(step); })
      .def("device", [](InteractiveRun& own) { return own.run().record().device; })
      .def("axes", &grid_axes)
      .def("take_batch", &InteractiveRun::take_batch, py::call_guard<py::gil_scoped_release>())
      .def("close", &InteractiveRun::close)
      .def("take_warnings", &InteractiveRun::take_warnings)
      .def("field",
           [](InteractiveRun& own, const std::string& name) {
             const NodeField field = own.run().solved().field(name);
             return py::make_tuple(to_bytes(field.values), field.components);
           })
      .def("particles", &particle_rows)
      .def("column_names", &InteractiveRun::column_names)
      .def("column", [](InteractiveRun& own, std::size_t index) { return to_bytes(own.column(index)); })
      .def("constants", &present_constants)
      .def("set_constant", [](InteractiveRun& own, const std::string& name,
                              double value) { own.run().set_constant(name, value); })
      .def("add_particles", [](InteractiveRun& own, const std::string& species, std::string_view rows,
                               std::string_view weights) {
        own.add_particles(species, from_bytes(rows), from_bytes(weights));
      });
}

/// Any failure that is not a mistake in an argument becomes one of the package's exceptions.
void translate(std::exception_ptr thrown) try {
  std::rethrow_exception(std::move(thrown));
} catch (const py::builtin_exception&) {
  throw;
} catch (const std::exception& error) {
  const bool is_argument = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
  const py::object type = py::module_::import(is_argument ? "builtins" : "tonks.errors")
                              .attr(is_argument       ? "ValueError"
                                    : is_usage(error) ? "DeckError"
                                                      : "RunError");
  PyErr_SetObject(type.ptr(), py::bytes(message_of(error)).attr("decode")("utf-8", "replace").ptr());
}

}  // namespace
}  // namespace tonks

PYBIND11_MODULE(_engine, module) {  // NOLINT
  pybind11::register_local_exception_translator(tonks::translate);
  tonks::define_run(module);
  module.def("check", &tonks::check_deck);
}
