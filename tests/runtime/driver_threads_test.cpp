// Which threads are given a core of their own.
#include "device/driver_threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <latch>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace kernelc::driver_threads_test {

namespace {

cpu_set_t cores_of(pthread_t thread) {
  cpu_set_t cores{};
  pthread_getaffinity_np(thread, sizeof cores, &cores);
  return cores;
}

/// The cores that each thread may use afterwards: first one that was there before, and then those of the driver.
std::vector<cpu_set_t> spread(int count) {
  std::latch done(1);
  std::vector<std::jthread> threads;
  threads.emplace_back([&] { done.wait(); });
  std::jthread([&] {
    const runtime::DriverThreads driver;
    for (int i = 0; i < count; ++i) threads.emplace_back([&] { done.wait(); });
    driver.spread_over_cores();
  }).join();
  std::vector<cpu_set_t> cores(threads.size());
  for (std::size_t i = 0; i < threads.size(); ++i) cores[i] = cores_of(threads[i].native_handle());
  done.count_down();
  return cores;
}

}  // namespace

TEST_CASE("a driver's threads get a core each, if there are as many as cores") {
  const cpu_set_t all = cores_of(pthread_self());
  const std::vector<cpu_set_t> cores = spread(CPU_COUNT(&all));
  CHECK(CPU_EQUAL(cores.data(), &all));
  cpu_set_t used{};
  for (std::size_t i = 1; i < cores.size(); ++i) {
    CHECK(CPU_COUNT(&cores[i]) == 1);
    CPU_OR(&used, &used, &cores[i]);
  }
  CHECK(CPU_EQUAL(&used, &all));

  for (const cpu_set_t& left : spread(CPU_COUNT(&all) + 1)) CHECK(CPU_EQUAL(&left, &all));
}

}  // namespace kernelc::driver_threads_test
