// Reads a deck whose cross sections come from a text that the test gives.
#pragma once

#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {

inline std::string block(const std::string& heading, const std::string& rows = "0 1e-20\n100 1e-20\n") {
  return heading + "\n-----------\n" + rows + "-----------\n\n";
}

class Sets : public testing::Test {
 protected:
  Deck read(const std::string& file, const Overrides& overrides = {}) {
    write_file(scratch_.path() / "set.txt", file);
    return parse_deck(R"(grid = {cells = [4], size = [1]}
time = {step = 1e-12, steps = 1}
fields.self_consistent = false
species.e = {particle = 'electron', weight = 1}
species.i = {charge = 'q_e', mass = '4.0026 amu', weight = 1}
gas.g = {mass = '4.0026 amu', temperature = '300 K', density = 1e20}
collisions.c = {species = 'e', gas = 'g', cross_sections = 'set.txt'})",
                      scratch_.path() / "deck.toml", overrides);
  }

  std::string refused(const std::string& file, const Overrides& overrides = {}) {
    return usage_error_of([&] { read(file, overrides); });
  }

  const std::string helium_ = block("ELASTIC\nHe\n1.36e-4");
  const std::string ionizing_ = helium_ + block("IONIZATION\nHe -> He^+\n24.6", "24.6 0\n100 1e-21\n");

 private:
  ScratchFolder scratch_;
};

}  // namespace tonks
