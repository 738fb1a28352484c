// The text format of LXCat and BOLSIG+.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem/collisions.hpp"

namespace tonks {

/// One process, as a file has it.
struct Block {
  i64 line = 0;
  int database = 0;                     ///< an index into LxcatFile::databases
  std::optional<CollisionKind> kind{};  ///< none for one that this program does not know
  bool effective = false;               ///< an elastic one that takes in all the others too
  std::string ion{};                    ///< the projectile; empty for an electron
  std::string target{};
  std::string label{};  ///< such as "Ar -> Ar^+"
  double loss = 0;
  std::optional<double> stated_loss{};  ///< in its comments
  double target_mass = 0;               ///< in kg; 0 if it does not say
  double ion_mass = 0;                  ///< likewise
  bool reversible = false;
  bool three_body = false;  ///< the cross section is for each particle of the gas in a cm³
  Curve curve{};
};

struct LxcatFile {
  std::vector<std::string> databases{""};  ///< the first is for blocks that come before any is named
  std::vector<Block> blocks;
};

/// Throws a ValueError that starts with the number of the line.
LxcatFile parse_lxcat(std::string_view text);

}  // namespace tonks
