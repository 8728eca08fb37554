// One run, as it travels to the device's thread.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "device/device_array.hpp"

namespace kernelc::runtime {

struct Engine;
struct Variant;
class Compiled;

/// Its pointers stay valid because a handle's destructor goes through the same queue, and so comes later.
struct Run {
  enum class Purpose {
    run,
    helper,     ///< One of the runtime's own kernels, which shows no progress.
    trial,      ///< Only timed; its faults are nobody's concern.
    rehearsal,  ///< Compiled, and not run.
  };

  Variant* variant = nullptr;
  Call call;
  std::vector<DeviceArray*> inputs;   ///< One for each of the call's arguments; null for a scalar.
  std::vector<DeviceArray*> outputs;  ///< One for each of the shader's; for a reduction, only the answer.
  std::optional<Reduce> reduce;
  std::uint32_t seed = 0;
  std::uint32_t run_number = 0;
  std::optional<std::uint64_t> cancellations;  ///< The count when it was queued. With none, it is never cancelled.
  Purpose purpose = Purpose::run;
};

/// Whether results of this type are narrower than the words that the shader writes.
constexpr bool is_packed(std::optional<Element> result) { return result && info(*result).bytes < 4; }

/// The shape of an output over the call's region.
Shape output_shape(const Output& output, const Call& call, int grid_rank);

/// Chooses a shader, runs it, and finishes any reduction. A failure marks the arrays that the job writes.
void perform(Engine& engine, Run job);

/// Compiles what perform() would come to use. Throws.
void rehearse(Engine& engine, Run job);

}  // namespace kernelc::runtime
