// The text format of LXCat and BOLSIG+.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem/collisions.hpp"

namespace tonks {

/// One process, as the file describes it.
struct Block {
  i64 line = 0;
  int database = 0;                     ///< an index into LxcatFile::databases
  std::optional<CollisionKind> kind{};  ///< empty for a kind that Tonks does not support
  bool effective = false;  ///< an effective cross section: the sum of the elastic and all inelastic ones
  std::string ion{};       ///< the projectile; empty for an electron
  std::string target{};
  std::string label{};  ///< such as "Ar -> Ar^+"
  /// A deck may also select a ROTATIONAL or VIBRATIONAL block by its SPECIES line, and by the label that this
  /// line and the PROCESS line give.
  i64 species_line = 0;
  std::string species_label{};
  double loss = 0;
  std::optional<double> stated_loss{};  ///< the energy loss in the PARAM line, in eV
  double target_mass = 0;               ///< in kg; 0 if the file does not give it
  double ion_mass = 0;                  ///< in kg; 0 if the file does not give it
  bool reversible = false;
  /// For a three-body process, the gas density n₀ in m⁻³ for which the table holds. At the density n, the
  /// cross section is σ·n/n₀. For a two-body process, 0.
  double reference_density = 0;
  bool may_be_three_body = false;  ///< the comments suggest three bodies, but give no clear n₀
  bool switched_off = false;       ///< a comment mark precedes the keyword
  std::string comment{};           ///< the first COMMENT line
  Curve curve{};                   ///< in rising order; may be empty if `fault` is set or `kind` is empty

  // Faults matter only if a deck uses the block. Each message starts with its line number.
  std::string fault{};
  std::string disorder{};  ///< the first row whose energy is below that of the previous row
  bool lacks_loss = false;
  bool guesses_loss = false;  ///< `loss` is the energy at which the table rises from 0
};

struct LxcatFile {
  std::vector<std::string> databases{""};  ///< entry 0 is for the blocks before the first DATABASE line
  std::vector<Block> blocks;
  std::vector<std::string> notes;  ///< the parts of the file that are left out on purpose
  /// Faults that may concern any gas. Each message starts with its line number.
  std::vector<std::string> warnings;
};

/// Throws a ValueError, whose message starts with the line number, only if the text is not an LXCat file.
LxcatFile parse_lxcat(std::string_view text);

}  // namespace tonks
