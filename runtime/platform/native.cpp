// The platform of a process.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <future>

#include "driver/clock.hpp"
#include "platform/platform.hpp"

namespace kernelc::runtime {

namespace {

class TranspilingThread final : public Transpiling {
 public:
  explicit TranspilingThread(std::future<Transpiled> result) : result_(std::move(result)) {}

  [[nodiscard]] bool has_arrived() const override {
    return result_.wait_for(Clock::duration(0)) == std::future_status::ready;
  }
  Transpiled get() override { return result_.get(); }

 private:
  std::future<Transpiled> result_;
};

}  // namespace

void before_waiting() {}

Transpiled transpile(const Script& script, const Entry& kernel, const Request& request) {
  const auto started = Clock::now();
  return {compile_plan(script, kernel, request), 1000 * seconds_since(started)};
}

std::unique_ptr<Transpiling> transpile_in_background(const Script& script, const Entry& kernel,
                                                     const Request& request) {
  return std::make_unique<TranspilingThread>(std::async(std::launch::async, transpile, script, kernel, request));
}

std::string save_shader(const std::string& text) {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "kernelc-shader-XXXXXX";
  const int file = error ? -1 : mkstemp(path.data());
  const bool saved = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text);
  if (file >= 0) close(file);
  return saved ? "is saved in " + path : "could not be saved";
}

}  // namespace kernelc::runtime
