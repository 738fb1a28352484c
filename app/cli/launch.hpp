#pragma once

#include <filesystem>
#include <functional>

#include "kernels/parallel/communicator.hpp"

namespace tonks {

/// The path of the MPI module, which exists only in a build with MPI.
std::filesystem::path mpi_module();

/// Whether a launcher has started this process with a rank above 0. Only rank 0 does the work that is needed
/// once.
bool is_secondary_rank();

/// Calls `work` on the ranks that a launcher such as mpirun or srun has started. Without a launcher, there is
/// one rank. Only the output of the first rank is shown. Returns the exit status, which is the same on all
/// ranks.
int work_on_ranks(const char* program, const std::function<int(Communicator&)>& work);

}  // namespace tonks
