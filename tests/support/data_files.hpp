// Decks with data files beside them.
#pragma once

#include "io/deck/deck.hpp"
#include "io/text/files.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {

/// A folder in which the thermal deck finds its files.
class DeckFolder {
 public:
  void add(const std::string& name, const std::string& text) const { write_file(path() / name, text); }
  [[nodiscard]] const std::filesystem::path& path() const { return scratch_.path(); }

  [[nodiscard]] Deck parse(const std::string& deck, const Overrides& overrides) const {
    return parse_deck(deck, path() / "deck.toml", overrides);
  }
  /// The message of the error, or "accepted".
  [[nodiscard]] std::string error(const std::string& deck, const Overrides& overrides) const {
    return usage_error_of([&] { std::ignore = parse(deck, overrides); });
  }

 private:
  ScratchFolder scratch_;
};

/// A box of 1 cm along each axis, with grounded walls along x, and without particles.
inline std::string empty_box(int dimensions, int cells = 16) {
  std::string counts;
  std::string sizes;
  for (int axis = 0; axis < dimensions; ++axis) {
    counts += std::to_string(cells) + ",";
    sizes += "0.01,";
  }
  return "grid = {cells = [" + counts + "], size = [" + sizes +
         "]}\ntime = {step = 1e-10, steps = 10}\n"
         "[boundary]\nx_low.field = 'conductor'\nx_high.field = 'conductor'\n";
}

}  // namespace tonks
