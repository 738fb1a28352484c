#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/describe.hpp"
#include "app/run/choose_device.hpp"
#include "app/run/room.hpp"
#include "app/run/size_check.hpp"
#include "app/run/start_from.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {

void check_command(const DeckOptions& options, int rank_count) {
  // Plan for the CPU: all devices need nearly the same memory, and the deck may be meant for another machine.
  Communicator ranks = Communicator::planned(rank_count);
  const auto cpu = open_cpu(choose_threads());
  Deck deck = options.read(preparation_size_check(*cpu, ranks), start_reader(choose_threads()));
  const RunContext run{deck.problem, *cpu, ranks};
  std::cout << describe_problem(run) << describe_gpu_steps(run) << std::flush;
  add_size_warnings(deck, ".");
  for (const std::string& warning : deck.warnings) std::cerr << "warning: " << warning << '\n';
  const std::size_t count = deck.warnings.size();
  std::cout << printable(options.file.string()) << " can run"
            << (count == 0   ? ""
                : count == 1 ? ", with 1 warning"
                             : ", with " + std::to_string(count) + " warnings")
            << ".\n";
}

}  // namespace tonks
