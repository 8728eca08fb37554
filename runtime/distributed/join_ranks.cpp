#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "kernelc/errors.hpp"
#include "kernelc/ranks.hpp"

namespace kernelc {

std::shared_ptr<Ranks> join_ranks() {
  const auto variable = [](const char* name) {
    return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  // Open MPI's mpirun sets OMPI_COMM_WORLD_SIZE, and MPICH's sets PMI_SIZE. Slurm's srun sets its count of tasks even
  // when they are not an MPI job, so that count is believed only if PMIX_RANK is set too.
  std::vector sizes{variable("OMPI_COMM_WORLD_SIZE"), variable("PMI_SIZE")};
  if (!variable("PMIX_RANK").empty()) sizes.push_back(variable("SLURM_STEP_NUM_TASKS"));
  const auto is_several = [](const std::string& size) { return !size.empty() && size != "1"; };
  if (variable("KERNELC_MPI") == "off" || std::ranges::none_of(sizes, is_several)) return nullptr;

  // Open MPI's own modules look for its symbols among the global ones.
  void* const library = dlopen("libkernelc_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* const make = library != nullptr ? dlsym(library, "kernelc_new_mpi_ranks") : nullptr;
  if (make == nullptr) {
    throw DeviceError(
        fmt::format("this process is one of an MPI job, but kernelc cannot use MPI: {}\n"
                    "help: build kernelc where MPI is installed; or set KERNELC_MPI=off, for each process to run alone",
                    dlerror()));
  }
  return std::shared_ptr<Ranks>(reinterpret_cast<Ranks* (*)()>(make)());
}

}  // namespace kernelc
