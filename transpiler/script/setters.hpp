// Finds the values that a script gives to a kernel's settings: in its object, chained onto it, and set later.
//
//   const k = gpu.createKernel(f, { output: [2] });  k.setOutput([3]);  if (big) k.setOutput([4]);    gives [3], [4]
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "script/runnable.hpp"

namespace kernelc::script {

class Setters {
 public:
  explicit Setters(const Runnable& kernel);

  /// Those that a setting may have when the kernel runs.
  [[nodiscard]] std::vector<Given> values(const std::string& name) const;
  /// The calls of the kernel's setters.
  [[nodiscard]] std::vector<const Node*> calls() const;

  /// Takes a setter's call whose kernel is not known. It may be this one's, if this one went where Flow cannot follow.
  void suspect(const Node& call);

 private:
  [[nodiscard]] bool is_chained(const Node& use) const;
  [[nodiscard]] bool is_before_any_run(const Node& use) const;

  const Runnable& kernel_;
  Span chain_;                            ///< The call that makes the kernel, and the setters that are chained onto it.
  const Node* line_;                      ///< The block that surely makes the kernel, if there is one.
  std::uint32_t first_run_ = UINT32_MAX;  ///< Where that block first runs it.
  std::vector<const Node*> uses_;         ///< In the order that they take effect.
  bool escapes_ = false;
  std::vector<const Node*> suspects_;
};

}  // namespace kernelc::script
