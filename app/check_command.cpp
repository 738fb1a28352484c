#include <iostream>

#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "io/deck/deck.hpp"
#include "io/text.hpp"
#include "kernels/devices.hpp"

namespace tonks {

void check_command(const DeckOptions& options, int rank_count) {
  Deck deck = read_deck(options.file, options.overrides);
  // The need is nearly the same on every device, and the deck may be meant for another machine.
  Ranks ranks = Ranks::planned(rank_count);
  const auto cpu = open_cpu(default_threads());
  cpu->join(ranks);
  std::cout << describe_problem(*cpu, deck.problem) << std::flush;
  add_size_warnings(deck, ".");
  print_warnings(deck);
  const std::size_t count = deck.warnings.size();
  std::cout << printable(options.file.string()) << " can run"
            << (count == 0   ? ""
                : count == 1 ? ", with 1 warning"
                             : ", with " + std::to_string(count) + " warnings")
            << ".\n";
}

}  // namespace tonks
