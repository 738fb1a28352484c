#include <fmt/format.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/launch.hpp"
#include "app/run/choose_device.hpp"
#include "core/base/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/backend/devices.hpp"

namespace tonks {

void devices_command() {
  const auto show = [](const std::string& option, const std::string& text) {
    std::cout << fmt::format("{:7}{}\n", option, text);
  };
  const auto usable = [](const Device& device) {
    return fmt::format("usable: {}, {} free", device.name(),
                       size_text(static_cast<double>(device.free_bytes())));
  };
  show("cpu", usable(*open_cpu(choose_threads())));
  const GpuCount gpus = count_gpus();
  if (gpus.count == 0) show("gpu", "none: " + gpus.why_none);
  for (int index = 0; index < gpus.count; ++index) {
    try {
      show(fmt::format("gpu:{}", index), usable(*open_gpu(index)));
    } catch (const UsageError& error) {
      show(fmt::format("gpu:{}", index), std::string("not usable: ") + error.what());
    }
  }
  show("mpi", exists(mpi_module()) ? "built in: mpirun or srun shares a run among ranks"
                                   : "none: build again with -DTONKS_MPI=ON");
}

}  // namespace tonks
