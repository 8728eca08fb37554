#include "device/driver_threads.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <vector>

namespace kernelc::runtime {

DriverThreads::DriverThreads() : name_(fmt::format("driver-{}", gettid())) {
  pthread_setname_np(pthread_self(), name_.c_str());
}

DriverThreads::~DriverThreads() { pthread_setname_np(pthread_self(), "kernelc-device"); }

void DriverThreads::spread_over_cores() const {
  std::vector<pid_t> threads;
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    std::string name;
    std::getline(std::ifstream(task.path() / "comm"), name);
    const pid_t thread = std::stoi(task.path().filename());
    if (name == name_ && thread != gettid()) threads.push_back(thread);
  }
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) != std::ssize(threads)) return;
  for (int core = 0; !threads.empty(); ++core) {
    if (CPU_ISSET(core, &allowed) == 0) continue;
    cpu_set_t one{};
    CPU_SET(core, &one);
    sched_setaffinity(threads.back(), sizeof one, &one);
    threads.pop_back();
  }
}

}  // namespace kernelc::runtime
