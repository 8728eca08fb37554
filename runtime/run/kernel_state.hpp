// What a Kernel handle holds.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device/device_state.hpp"
#include "run/fused_shaders.hpp"
#include "tuning/tuner.hpp"

namespace kernelc::runtime {

/// One kernel of the script, with the constants that reach it.
struct Member {
  KernelShaders* shaders = nullptr;
  std::map<std::string, Argument> bound_constants;
};

using Tuners = std::map<const Variant*, Tuner>;

struct SplitKernel;

class KernelState {
 public:
  KernelState(const std::shared_ptr<DeviceState>& device, Script script, KernelOptions options);

  [[nodiscard]] const std::shared_ptr<DeviceState>& device() const { return shaders_.device; }
  [[nodiscard]] const Script& script() const { return script_; }
  [[nodiscard]] const KernelOptions& options() const { return options_; }
  [[nodiscard]] const Entry& entry() const { return entry_; }
  [[nodiscard]] Tune tune() const { return options_.tune.value_or(device()->shared.options.tune); }

  /// The kernel itself, or one that the pipeline calls.
  const Member& member(const Entry& kernel);
  /// The caller's constants, as the pipeline function sees them.
  [[nodiscard]] const Constants& pipeline_constants() const { return pipeline_constants_; }
  [[nodiscard]] FusedShaders& fused_shaders() const { return shaders_.object->fused; }

  /// Only the device's thread may look into these two.
  [[nodiscard]] const BuildLog& builds() const { return shaders_.object->builds; }
  [[nodiscard]] Tuners& tuners() const { return shaders_.object->tuners; }

  /// What the Splitter keeps for this kernel, under its own lock.
  [[nodiscard]] std::shared_ptr<SplitKernel>& split() { return split_; }

 private:
  struct Shaders {
    BuildLog builds;
    std::list<KernelShaders> kernels;
    FusedShaders fused;
    Tuners tuners;  ///< Last, since their background compiles use the kernels.
  };

  [[nodiscard]] std::map<std::string, std::string> constants_for(const Entry& entry) const;

  Script script_;
  KernelOptions options_;
  Entry entry_;
  Constants pipeline_constants_;
  Remote<Shaders> shaders_;
  std::mutex mutex_;
  std::map<std::string, Array> uploaded_;
  std::multimap<std::size_t, Member> members_;  ///< An entry has one more for each set of constants from a pipeline.
  std::shared_ptr<SplitKernel> split_;
};

}  // namespace kernelc::runtime
