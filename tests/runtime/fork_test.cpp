// A process that forks while a device is open.

#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <optional>
#include <string_view>
#include <tuple>

#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

namespace {

bool is_refused(const std::function<void()>& call) {
  try {
    call();
  } catch (const DeviceError& error) {
    return std::string_view(error.what()).find("forked") != std::string_view::npos;
  }
  return false;
}

}  // namespace

TEST_CASE("a forked child gets errors from a device, can drop it, and leaves the parent's alone") {
  const DeviceOptions options = options_for(EACH_BACKEND);
  std::optional<Device> device(options);
  Kernel twice = device->compile("function f(a) { return 2 * a[this.thread.x]; }");
  Array a = twice(device->upload(std::vector<float>{1, 2}));
  device->wait();

  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(120);  // A hang must end the child, and so fail the test.
    const bool all_refused = is_refused([&] { twice(a); }) && is_refused([&] { a.wait(); }) &&
                             is_refused([&] { std::ignore = a.download_async(); }) &&
                             is_refused([&] { device.emplace(options); });
    twice = {};
    a = {};
    _exit(all_refused ? 0 : 1);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(twice(a).download<float>() == std::vector<float>{4, 8});
}
