#include "app/cli/launch.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "app/cli/exit_status.hpp"
#include "io/text/installed.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// The values that a launcher passes in the environment, which are known before MPI starts.
struct Launch {
  int size = 1;  ///< a lower bound, unless `has_size`
  int rank = 0;
  bool has_size = true;
};

std::optional<bool> environment_switch(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == 0) return std::nullopt;
  if (value != std::string("0") && value != std::string("1"))
    throw UsageError(fmt::format("{} is '{}'. Set it to 0 or 1.", name, printable(value)));
  return *value == '1';
}

std::optional<int> environment_number(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? std::optional(std::max(std::atoi(value), 0)) : std::nullopt;
}

/// A launcher that passes the rank, but not the number of ranks.
std::optional<Launch> find_rank_only() {
  for (const char* name : {"PALS_RANKID", "PMIX_RANK", "PMI_RANK", "PMI_ID", "ALPS_APP_PE"}) {
    const std::optional<int> rank = environment_number(name);
    if (!rank) continue;
    const int on_node = environment_number("PALS_LOCAL_SIZE").value_or(1);
    return Launch{.size = std::max(*rank + 1, on_node), .rank = *rank, .has_size = false};
  }
  return std::nullopt;
}

std::optional<Launch> find_rank_and_size(const char* rank, const char* size) {
  const int count = environment_number(size).value_or(0);
  if (count == 0) return std::nullopt;
  return Launch{.size = count, .rank = environment_number(rank).value_or(0)};
}

Launch find_launch() {
  // Open MPI, MPICH and its derivatives, and MVAPICH's mpirun_rsh.
  for (const auto& [rank, size] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"}}) {
    if (const std::optional<Launch> launch = find_rank_and_size(rank, size)) return *launch;
  }
  const std::optional<Launch> slurm = find_rank_and_size("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  const std::optional<Launch> other = find_rank_only();
  if (!slurm || !other) return slurm.value_or(other.value_or(Launch{}));
  // srun itself can set PMIX_RANK. But under another launcher, Slurm's variables describe only the job step
  // in which that launcher runs.
  const char* job = std::getenv("PMIX_NAMESPACE");
  const bool from_srun = other->rank == slurm->rank && !environment_number("PALS_RANKID") &&
                         (job == nullptr || std::string_view(job).starts_with("slurm."));
  return from_srun ? *slurm : *other;
}

std::unique_ptr<Transport> open_transport() {
  const std::filesystem::path module = mpi_module();
  if (!exists(module)) throw UsageError("this build has no MPI. Build again with -DTONKS_MPI=ON");
  // The plug-ins of MPI need its symbols to be global. The library is never unloaded.
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* open = library != nullptr ? dlsym(library, "tonks_open_transport") : nullptr;
  if (open == nullptr)
    throw UsageError(fmt::format("MPI cannot be loaded: {}. Install the MPI that this build was made with",
                                 printable(dlerror())));
  return std::unique_ptr<Transport>(reinterpret_cast<decltype(&tonks_open_transport)>(open)());
}

Communicator join(const Launch& launch) try {
  if (!environment_switch("TONKS_MPI").value_or(launch.size > 1 || !launch.has_size)) return {};
  const std::optional<bool> direct = environment_switch("TONKS_MPI_DIRECT");
  try {
    std::unique_ptr<Transport> transport = open_transport();
    if (transport->size() >= launch.size) return {std::move(transport), direct};
    throw UsageError(
        "MPI sees each of them alone. Use the mpirun of the MPI that this build was made with, or srun "
        "--mpi=pmix");
  } catch (const UsageError& cause) {
    const std::string started =
        launch.has_size ? fmt::format("{} processes were started to share a run", launch.size)
                        : "a launcher has started this process, perhaps with others, to share a run";
    throw UsageError(
        fmt::format("{}, but {}. To give each a run of its own, set TONKS_MPI=0.", started, cause.what()));
  }
} catch (const UsageError& refusal) {
  if (launch.rank == 0) throw;
  // Without MPI these processes cannot communicate. So wait: if rank 0 has the same error, it prints the
  // message, and the launcher ends the other ranks.
  std::this_thread::sleep_for(std::chrono::seconds(5));
  throw UsageError(fmt::format("rank {}: {}", launch.rank, refusal.what()));
}

/// Discards the standard output and the standard error during its lifetime.
class Silence {
 public:
  Silence() : out_(std::cout.rdbuf(&nowhere_)), err_(std::cerr.rdbuf(&nowhere_)) {}
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() {
    std::cout.rdbuf(out_);
    std::cerr.rdbuf(err_);
  }

 private:
  struct Nowhere : std::streambuf {
    int overflow(int letter) override { return traits_type::not_eof(letter); }
  };

  Nowhere nowhere_;
  std::streambuf* out_;
  std::streambuf* err_;
};

}  // namespace

std::filesystem::path mpi_module() { return beside_program("libtonks-mpi.so", "lib/tonks"); }

bool is_secondary_rank() { return find_launch().rank > 0 && environment_switch("TONKS_MPI").value_or(true); }

int work_on_ranks(const char* program, const std::function<int(Communicator&)>& work) {
  const Launch launch = find_launch();
  Communicator ranks;
  const int refusal = exit_status_of(program, [&] {
    ranks = join(launch);
    return 0;
  });
  if (refusal != 0) return refusal;
  const auto silence = ranks.is_first() ? nullptr : std::make_unique<Silence>();
  return exit_status_of(program, [&] {
    try {
      int status = work(ranks);
      ranks.broadcast(status);
      return status;
    } catch (const std::exception& error) {
      ranks.fail(error);
    }
  });
}

}  // namespace tonks
