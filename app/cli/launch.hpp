#pragma once

#include <filesystem>
#include <functional>

#include "kernels/parallel/communicator.hpp"

namespace tonks {

/// Where a build with MPI has its module.
std::filesystem::path mpi_module();

/// Whether a launcher has started this process beside a first one, which does what need be done only once.
bool is_spare_process();

/// Does a program's `work` on the ranks that a launcher such as mpirun or srun has started, or alone if none
/// has. Only the first rank's output is shown, and all end with the same exit status, which this returns.
int work_on_ranks(const char* program, const std::function<int(Communicator&)>& work);

}  // namespace tonks
