// Runs the command as a user does, from a shell in a scratch folder.
#pragma once

#include <sys/wait.h>

#include <string>

#include "support/scratch.hpp"

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

class Shell : public Scratch {
 public:
  /// In the script, `kernelc` is the command under test, $bin is its folder, and $kernels is the project's kernels/.
  Outcome operator()(const std::string& script) const {
    const std::string bin = std::filesystem::path(KERNELC_COMMAND).parent_path();
    streams_.write("script", "cd '" + (*this / "").string() + "'; bin='" + bin +
                                 "'; PATH=$bin:$PATH; kernels='" KERNELC_SOURCE_DIR "/kernels'\n" + script + "\n");
    const int status = std::system(("cd '" + (streams_ / "").string() + "' && bash script >out 2>err").c_str());
    return {WEXITSTATUS(status), streams_.read("out"), streams_.read("err")};
  }

  /// What a script prints; or, if it fails, its stderr, so that a failed comparison shows the cause.
  [[nodiscard]] std::string out(const std::string& script) const {
    const Outcome outcome = (*this)(script);
    return outcome.status == 0 ? outcome.out.substr(0, outcome.out.find_last_not_of('\n') + 1)
                               : "failed: " + outcome.err;
  }

  /// The stderr of a script that must end with this status and print no data.
  [[nodiscard]] std::string error(int status, const std::string& script) const {
    const Outcome outcome = (*this)(script);
    if (outcome.status == status && outcome.out.empty()) return outcome.err;
    throw std::runtime_error("status " + std::to_string(outcome.status) + ": " + outcome.out + outcome.err);
  }

 private:
  Scratch streams_;
};
