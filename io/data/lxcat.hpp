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
  double loss = 0;
  std::optional<double> stated_loss{};  ///< the energy loss in the PARAM line, in eV
  double target_mass = 0;               ///< in kg; 0 if the file does not give it
  double ion_mass = 0;                  ///< in kg; 0 if the file does not give it
  bool reversible = false;
  bool three_body = false;  ///< the cross section must be multiplied by the gas density in cm⁻³
  Curve curve{};
};

struct LxcatFile {
  std::vector<std::string> databases{""};  ///< entry 0 is for the blocks before the first DATABASE line
  std::vector<Block> blocks;
};

/// Throws a ValueError whose message starts with the line number.
LxcatFile parse_lxcat(std::string_view text);

}  // namespace tonks
