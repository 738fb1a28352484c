#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "app/verify/sample_files.hpp"
#include "tests/support/data_files.hpp"

namespace tonks {

/// A random valid deck, as overrides of `thermal_deck(cells)`. Every feature of Tonks belongs here.
class DeckGenerator {
 public:
  /// The tests use the seeds below this number.
  static constexpr unsigned kDecks = 88;
  /// The decks from this seed on have a round grid, or particles with their own weights.
  static constexpr unsigned kFirstGeneral = 40;
  /// The decks from this seed on have reactions, evolving gases and Coulomb collisions. Every third one has
  /// equal weights.
  static constexpr unsigned kFirstChemical = 64;
  /// The decks from this seed on have ambient sides, Boltzmann fluids, other distributions and beams instead.
  static constexpr unsigned kFirstAmbient = 76;

  /// A slow test takes only some of each five decks, which are named by their remainders. `tools/test --full`
  /// takes all decks.
  static bool is_taken(unsigned seed, std::initializer_list<unsigned> remainders) {
    return std::getenv("TONKS_FULL_TESTS") != nullptr || std::ranges::count(remainders, seed % 5) > 0;
  }

  explicit DeckGenerator(unsigned seed) : random_(seed) {
    for (int axis = below(3); axis >= 0; --axis) cells.push_back(6 + below(7));
    const bool general = seed >= kFirstGeneral && (seed < kFirstChemical || seed % 3 > 0);
    if (general && seed % 4 > 0) make_round(seed % 4 == 3, seed / 4 % 3 == 0);
    // Compilers evaluate arguments in different orders, so no call may draw twice.
    const char* scheme = one_of({"momentum_conserving", "energy_conserving"});
    const char* precision = one_of({"single", "double"});
    const int smoothing = below(2);
    const int shape = 1 + below(3);
    set("numerics={{seed={}, shape={}, smoothing={}, precision='{}', scheme='{}'}}", below(99), shape,
        smoothing, precision, scheme);
    set("species.electrons.temperature=15 eV");
    set("species.ions={{charge='q_e', mass='39.95 amu', density='n0', temperature='5 eV', per_cell=10, "
        "subcycle={}}}",
        1 + below(3));
    const int average = 1 + below(9);
    const int every = 1 + below(3);
    set("output={{checkpoint.every={}, history.every={}, fields={{every=7, average={}}}}}", 11 + below(8),
        every, average);
    if (seed % 3 > 0)
      set("output.fields.moments={}",
          seed % 3 == 1 ? "['power_density']" : "['temperature', 'current_density']");
    if (seed % 4 == 1) set("output.formats=['vtk', 'openpmd']");
    const bool relativistic = below(4) == 0;
    if (seed % 5 < 3) set("output.cycles.period='{} * 0.1 / omega_p'", 2 + seed % 5);
    if (relativistic) set("numerics.relativistic=true");
    if (general) add_weights();
    if (seed >= kFirstAmbient) {
      add_ambient_plasma(seed - kFirstAmbient);
      return;
    }
    if (seed >= kFirstChemical && !relativistic) add_coulomb_collisions();
    if (below(4) == 0 && !round_ && seed < kFirstChemical) return;
    closed = false;
    add_walls();
    if (below(2) == 0) add_object();
    if (absorbs_ && below(2) == 0) {
      const double elastic = 0.2 * below(2);
      set("emission.e={{species='electrons', emits='{}', yield=0.3, elastic={}}}",
          one_of({"electrons", "ions", "ions"}), elastic);
    }
    if (emitter_ != nullptr && below(2) == 0)
      set("source.cathode={{species='{}', wall='{}', flux='0.2 * n0 * v_t', temperature='0.1 eV'}}",
          one_of({"electrons", "ions"}), emitter_);
    if (below(2) == 0 && !spherical_)
      set("fields.external_B=[0.003, '0.01 * {} / L', {}]", name(0), round_ ? 0.01 : 0);
    if (below(2) == 0)
      set("source.s={{species=['electrons', 'ions'], rate='0.1 * n0 * omega_p', temperature='1 eV'}}");
    // These features follow the seed, so they leave the other choices as they are.
    if (senses_ && seed % 5 > 0)
      set("boundary.{}_high.potential_at='{} * L'", name(0), inner_ + 0.9 + 0.002 * (seed % kFirstGeneral));
    if (absorbing_wall_ != nullptr && seed % 4 > 0)
      set("source.neutralizer={{species='electrons', {}, balances='{}', temperature='3 eV'}}",
          seed % 4 == 1 ? fmt::format("wall='{}_high', flux='n0 * v_t'", name(0))
                        : fmt::format("rate='0.3 * n0 * omega_p * {} / L'", name(0)),
          absorbing_wall_);
    if (seed % 3 == 1) add_user_data();
    if (seed % 5 == 0 && cells.size() < 3) add_study(seed % 2 == 0);
    if (below(2) == 0 && seed < kFirstChemical) return;
    set("gas.argon={{mass='39.95 amu', temperature='300 K', pressure='20 Pa'}}");
    set("collisions.e={{species='electrons', gas='argon', cross_sections='builtin:argon', ions='ions'}}");
    if (seed >= kFirstChemical) add_chemistry(general, seed % 2 == 0);
  }

  std::vector<int> cells;
  Overrides overrides;
  bool closed = true;

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  const char* one_of(const std::vector<const char*>& choices) { return choices[random_() % choices.size()]; }
  template <class... Values>
  void set(fmt::format_string<Values...> text, Values&&... values) {
    overrides.push_back(fmt::format(text, std::forward<Values>(values)...));
  }

  [[nodiscard]] char name(std::size_t axis) const { return (round_ ? "rz" : "xyz")[axis]; }

  void make_round(bool spherical, bool hollow) {
    round_ = true;
    spherical_ = spherical;
    inner_ = hollow ? 0.3 : 0;
    cells.resize(std::min<std::size_t>(cells.size(), spherical ? 1 : 2));
    set("grid.geometry={}", spherical ? "spherical" : "cylindrical");
    set("grid.lower=['{} * L'{}]", inner_, cells.size() > 1 ? ", 0" : "");
  }

  /// The limits of the count act at the start, and again when particles come and go.
  void add_weights() {
    set("time.steps=55");
    const char* weighting =
        one_of({"equal", "density", round_ ? "radial" : "density", round_ ? "radial" : "equal"});
    const int per_cell = cells.size() == 3 ? 12 : 40;
    int count = per_cell;
    for (const int along : cells) count *= along;
    for (const char* species : {"electrons", "ions"}) {
      set("species.{}.weighting={}", species, weighting);
      set("species.{}.per_cell={}", species, per_cell);
      if (below(3) == 0 && round_) continue;
      const int limit = count * (6 + below(7)) / 10;
      set("species.{}.min_count={}", species, limit);
      set("species.{}.max_count={}", species, limit + limit / 10);
    }
  }

  void add_walls() {
    for (std::size_t axis = 0; axis < cells.size() && (below(3) > 0 || (round_ && axis == 0)); ++axis) {
      if (round_ && axis == 0 && inner_ == 0) {
        set("boundary.r_high={{field='conductor', potential='20 * sin(omega_p * t)'}}");
        grounded_ = absorbs_ = true;
        absorbing_wall_ = emitter_ = "r_high";
        continue;
      }
      const std::string low =
          one_of({"potential='20 * sin(omega_p * t)'", "particles='thermal'", "particles='reflect'"});
      set("boundary.{}_low={{field='conductor', {}}}", name(axis), low);
      const std::string high =
          one_of({"field='symmetry'", "field='conductor'", "field='conductor', floating=true",
                  "field='conductor', potential='10 * sin(omega_p * t)', capacitance=1e-12, resistance=50"});
      set("boundary.{}_high={{{}}}", name(axis), high);
      grounded_ = true;
      if (axis == 0) {
        senses_ = high == "field='conductor'";
        absorbing_wall_ = low.starts_with("potential") ? (round_ ? "r_low" : "x_low")
                          : high != "field='symmetry'" ? (round_ ? "r_high" : "x_high")
                                                       : nullptr;
      }
      emitter_ = !round_ ? "x_low" : axis == 0 ? "r_low" : "z_low";
      absorbs_ = absorbs_ || high != "field='symmetry'";
    }
  }

  /// A slab, a rod or a ball, whose surface lies anywhere in its cells.
  void add_object(bool is_bare = false) {
    std::string square = "0";
    for (std::size_t axis = 0; axis < cells.size(); ++axis) {
      const double size = cells[axis] * (1 + 0.125 * static_cast<double>(axis));
      square += fmt::format(" + ({} / debye / {} - {})^2", name(axis), size,
                            (axis == 0 ? inner_ : 0) + 0.48 + 0.001 * below(40));
    }
    const char* kind = grounded_ ? one_of({"potential=-5", "permittivity=3", "floating=true",
                                           "potential='8 * sin(omega_p * t)', capacitance=1e-12"})
                                 : "potential=-5";
    set("object.o={{inside='{} < {}^2', {}}}", square, 0.22 + 0.001 * below(30), kind);
    emitter_ = "o";
    if (below(3) == 0 && !is_bare && !std::string_view(kind).starts_with("permittivity")) {
      set("object.coat={{inside='{} < 0.4^2', permittivity=2}}", square);
      emitter_ = "coat";
    }
    absorbs_ = true;
    has_object_ = true;
  }

  /// A control acts after 40 periods. The steady state is judged so loosely that the run ends by itself.
  void add_study(bool stops) {
    set("time.steps=115");
    set("constants.level=1");
    set("source.steered={{species=['electrons', 'ions'], rate='0.05 * level * n0 * omega_p', "
        "temperature='0.01 * level eV', "
        "drift=['1e5 * level', 0, 0]}}");
    set("control.c={{vary='level', hold='ions_birth_power', at={}, range=[0.5, 2]}}", stops ? 1e30 : 0);
    if (!stops) return;
    set("time.until={{steady=0.5, over=8, then=4}}");
    set("time.steps=200");
  }

  void add_ambient_plasma(unsigned number) {
    closed = false;
    const bool has_fluid = number % 2 == 1;
    const bool is_open = number % 4 == 0 && cells.size() > 1;
    if (is_open) cells.assign(cells.size(), 12);
    if (is_open) set("grid.cells=[12, 12{}]", cells.size() == 3 ? ", 12" : "");
    for (std::size_t axis = 0; axis < cells.size(); ++axis) {
      const char* side = is_open ? "field='open', particles='ambient'" : "particles='ambient'";
      if (!round_ || axis > 0 || inner_ > 0) set("boundary.{}_low={{{}}}", name(axis), side);
      set("boundary.{}_high={{{}}}", name(axis),
          is_open || below(3) > 0 ? side : "field='conductor', particles='ambient'");
    }
    grounded_ = true;
    if (!is_open) {
      add_object(has_fluid);
    } else {
      set("object.o={{inside='abs(x / L - 0.5) < 0.12 && abs(y / debye - 6.5) < 1.6{}', floating=true}}",
          cells.size() == 3 ? " && abs(z / debye - 7) < 2" : "");
      emitter_ = "o";
    }
    if (has_fluid) {
      set("species.hot={{particle='electron', model='boltzmann', density='0.3 * n0', temperature='40 eV', "
          "polytropic_index={}}}",
          number % 3 == 0 ? 1.6 : 1);
      set("species.electrons.density=0.7 * n0");
    }
    if (number % 3 == 0) set("species.electrons.kappa=4");
    if (number % 3 == 1) {
      set("species.ions={{charge='q_e', mass='100 * m_e', density='n0', per_cell=10, velocity_range=['-v_t', "
          "'v_t'], "
          "distribution='exp(-(v{0} / v_t - 0.2 * {0} / L)^2 * 30)'}}",
          name(0));
    }
    set("source.sun={{species='electrons', wall='{}', flux='0.5 * n0 * v_t', light_from=[1, 0.3, 0.5], "
        "temperature='2 eV'{}}}",
        emitter_, number % 4 == 1 ? ", kappa=3" : "");
    const char along = name(cells.size() - 1);
    if (!round_ || cells.size() == 2)
      set("source.beam={{species='electrons', wall='{}_low', current='0.1 * q_e * n0 * v_t * debye^{}', "
          "energy='30 eV', energy_spread='1 eV'{}}}",
          along, round_ ? 2 : cells.size() - 1,
          cells.size() > 1 ? ", size='debye', emittance='0.1 * debye', twiss_alpha=0.5" : "");
    set("output.history.beams.electrons={}", along);
    set("output.histograms.beam={{species='ions', axes=['{}'], bins=5, beam=true, every=9, average=6}}",
        along);
  }

  void add_coulomb_collisions() {
    set("coulomb.ee={{species='electrons', every={}}}", 1 + below(3));
    set("coulomb.ei={{species=['electrons', 'ions'], logarithm=1e5, every={}}}", 1 + below(3));
    if (below(2) == 0) set("coulomb.ii.species='ions'");
  }

  /// The rates are far above real ones, so that every process has events within a few steps.
  void add_chemistry(bool general, bool per_process) {
    set("species.negative={{charge='-q_e', mass='16 amu', density='n0', temperature='2 eV', per_cell={}, "
        "subcycle={}}}",
        general ? 7 : 10, 1 + below(4));
    set("species.atoms={{charge=0, mass='40 amu', density='n0', temperature='1 eV', per_cell=5}}");
    set("gas.argon.temperature='300 + 100 * sin(omega_p * t + {} / L) K'", name(0));
    set("gas.excited={{mass='39.95 amu', temperature='300 K', density=1e19, diffusion=1, acceleration={}}}",
        one_of({"1", "300"}));
    set("collisions.e.scattering=okhrimovskyy");
    set("collisions.e.process.pump={{reaction='Ar -> Ar*', feeds=['excited', 'atoms'], feed_fraction=0.7}}");
    set("collisions.step={{species='electrons', gas='excited', ions='ions', process.z={{kind='ionization', "
        "threshold='4 eV', rate=1e-11}}}}");
    set("collisions.n={{species='negative', gas='argon', frame='laboratory', electrons='electrons', "
        "process.d={{kind='detachment', rate=3e-14}}}}");
    set("reaction.pool={{species=['excited', 'excited'], products=['ions', 'electrons'], rate=3e-14, "
        "electron_energy='7 eV'}}");
    set("reaction.mutual={{species=['negative', 'ions'], products='excited', rate=3e-8, every={}}}",
        1 + below(4));
    set("reaction.impact={{species=['electrons', 'negative'], products=['electrons', 'electrons'], "
        "formula=3e-15, max_energy='300 eV', threshold='2 eV', every=2}}");
    if (per_process) set("output.history.processes=true");
    if (per_process) set("output.fields.rates=['mutual', 'e_pump']");
    if (!absorbs_) return;
    set("emission.sputter={{species='electrons', emits='atoms', yield='0.4 + 0.1 * angle', "
        "binding_energy='1e-4 eV'}}");
    set("emission.back={{species='ions', inelastic=0.3}}");
  }

  /// Tables, a part from CAD in place of the object's formula, a source with a list, and a list of impacts.
  void add_user_data() {
    const auto file = [&](const char* name, const std::string& text) {
      files_.add(name, text);
      return (files_.path() / name).string();
    };
    set("table.wave={{file='{}', of='phase', period=1}}",
        file("wave.csv", "phase (1),f (1)\n0,0\n0.3,1\n0.45,0.8\n0.9,0.1\n"));
    set("fields.external_E=['2e3 * wave.f({} / L + omega_p * t)', 0, 0]", name(0));
    set("species.ions.drift=['1e3 * wave.f({} / L)', 0, 0]", name(0));
    if (has_object_) {
      const auto across = [&](std::size_t axis) {
        return axis < cells.size()
                   ? fmt::format("'0.5 * {} * debye'", cells[axis] * (1 + 0.125 * static_cast<double>(axis)))
                   : "0";
      };
      const auto object = std::ranges::find_if(
          overrides, [](const std::string& one) { return one.starts_with("object.o="); });
      *object = fmt::format("object.o={{file='{}', scale='debye', shift=['{} * L', {}, {}]{}",
                            file("ball.stl", binary_stl(sphere_triangles(1.4, 6))), inner_ + 0.5,
                            round_ ? "0" : across(1), across(round_ ? 1 : 2),
                            object->substr(object->find("',") + 1));
    }
    if (absorbing_wall_ == nullptr) return;
    set("output.impacts.lost={{species='electrons', surface='{}'}}", absorbing_wall_);
    std::string list = fmt::format("time,v{}{}\n", name(0),
                                   cells.size() == 1   ? ""
                                   : round_            ? ",z"
                                   : cells.size() == 2 ? ",y"
                                                       : ",y,z");
    for (int k = 0; k < 40; ++k)
      list += fmt::format("{},{}{}\n", k * 37 % 40 * 8e-12, -1e5 * (k + 1),
                          std::string(",1e-5,2e-5").substr(0, 5 * (cells.size() - 1)));
    set("source.list={{species='{}', file='{}', wall='{}_high'}}", one_of({"electrons", "ions"}),
        file("list.csv", list), name(0));
  }

  DeckFolder files_;
  std::mt19937 random_;
  bool round_ = false;
  bool spherical_ = false;
  double inner_ = 0;       ///< the inner radius, in units of L
  bool grounded_ = false;  ///< whether a wall has a given potential
  bool absorbs_ = false;
  bool has_object_ = false;
  bool senses_ = false;  ///< whether x_high can have potential_at
  const char* absorbing_wall_ = nullptr;
  const char* emitter_ = nullptr;  ///< a surface that can have a source
};

}  // namespace tonks
