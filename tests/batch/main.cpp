// Runs many of kernelc's command lines in one process, and keeps the devices open between them: starting a driver
// takes far longer than a small kernel does. tests/conformance/lib/runner.js is the other end.
//
//   reads a line:   {"folder": "/tmp/case", "arguments": ["run", "kernel.js"], "stdout": FILE, "stderr": FILE}
//   writes a line:  the exit status
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <system_error>
#include <tuple>
#include <vector>

#include "command_line.hpp"

namespace {

using namespace kernelc;

class OpenDevices {
 public:
  Device open(const DeviceOptions& options) {
    current_ = options;
    DeviceOptions lasting = options;
    lasting.on_diagnostic = [this](const Diagnostic& diagnostic) { current_.on_diagnostic(diagnostic); };
    const Key key{options.backend, options.devices, options.gl, options.rgba8, options.tune};
    return devices_.try_emplace(key, lasting).first->second;
  }

  /// A device that still holds a failure is closed, so that the next command line does not meet it.
  void settle() {
    std::erase_if(devices_, [](const auto& entry) {
      try {
        entry.second.wait();
        return false;
      } catch (const Error&) {
        return true;
      }
    });
  }

 private:
  using Key = std::tuple<Backend, std::vector<int>, GlVersion, bool, Tune>;

  DeviceOptions current_;
  std::map<Key, Device> devices_;
};

void redirect(std::FILE* stream, const std::string& path) {
  if (std::freopen(path.c_str(), "w", stream) == nullptr) throw std::system_error(errno, std::generic_category(), path);
  std::setbuf(stream, nullptr);  // What was written must outlive a crash.
}

int run(const nlohmann::json& request, OpenDevices& devices) {
  std::filesystem::current_path(request.at("folder").get<std::string>());
  redirect(stdout, request.at("stdout"));
  redirect(stderr, request.at("stderr"));
  std::vector<std::string> words = request.at("arguments");
  words.insert(words.begin(), "kernelc");
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  const int status = command::run_command_line(static_cast<int>(argv.size()), argv.data(),
                                               [&](const DeviceOptions& options) { return devices.open(options); });
  devices.settle();
  return status;
}

}  // namespace

int main() {
  const int answers = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  OpenDevices devices;
  for (std::string line; std::getline(std::cin, line);)
    dprintf(answers, "%d\n", run(nlohmann::json::parse(line), devices));
}
