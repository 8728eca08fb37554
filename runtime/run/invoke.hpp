// The way of a call. The caller's thread checks it, finds or compiles its plain shader, makes its outputs, and queues
// the run. The device's thread performs that.
#pragma once

#include <algorithm>
#include <vector>

#include "run/kernel_state.hpp"

namespace kernelc::runtime {

/// One for each parameter, of the kind `absent` where it takes its default; and then the parts of those that are
/// objects. Throws ArgumentError.
using Matched = std::vector<const Argument*>;
Matched match_arguments(const Entry& entry, const Arguments& arguments);

inline bool is_absent(const Argument* argument) { return argument->type().kind == ParameterType::Kind::absent; }

Grid default_grid(KernelState& kernel, const Entry& entry, const Matched& arguments);

struct CheckedCall {
  Run run;
  Outputs outputs;  ///< The run's own first, and then the arguments that it changes.
};

/// All that a call of one kernel does before its run is queued. `options.grid` overrides the script's.
CheckedCall check_call(KernelState& kernel, const Entry& entry, const Matched& arguments, const RunOptions& options,
                       Run::Purpose purpose);

/// Queues a run, whose arrays must have handles until then. It waits for a rehearsal.
void submit(KernelState& kernel, Run run);
/// Likewise for one that is not split.
void submit(DeviceState& device, Tuners& tuners, Run run);

/// Interprets a pipeline's function, and runs each kernel that it calls.
Outputs invoke_pipeline(KernelState& kernel, const Matched& arguments, const RunOptions& options, Run::Purpose purpose);

/// Leaves what a kernel returns, as a call by position wants it; or, if it returns nothing, the first array it changed.
void drop_changed_arguments(Outputs& outputs, const Entry& kernel, const Arguments& arguments);

/// Throws ArgumentError unless `array` can receive the output `name`.
void check_receiver(const Array& array, std::string_view name, Element element, const Shape& shape);

/// The type of an output that is to be narrower than the words that the shader writes.
inline std::optional<Element> packed_element(const Run& run, const Output& output) {
  const std::optional<Element> asked = run.variant->request.signature.result_of(output.name);
  return asked && info(*asked).bytes < word_bytes && output.element == Element::i32 ? asked : std::nullopt;
}

inline bool is_packed(const Run& run) {
  return std::ranges::any_of(run.variant->plain.reflection().outputs,
                             [&](const Output& output) { return packed_element(run, output).has_value(); });
}

/// Chooses a shader, runs it, and finishes any reduction. A failure marks the arrays that the run writes. A rehearsal
/// only chooses and compiles that shader, and throws if it fails.
void perform(Engine& engine, Tuners& tuners, Run run);

}  // namespace kernelc::runtime
