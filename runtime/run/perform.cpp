// A run's part on the device's thread: choosing its shader, and finishing a reduction or a packed result.

#include "arrays/transfer.hpp"
#include "collectives/library.hpp"
#include "collectives/reduce.hpp"
#include "run/invoke.hpp"

namespace kernelc::runtime {

namespace {

void launch_best(Engine& engine, Tuner& tuner, const Run& run) {
  update_textures(engine, run);
  Compiled& shader = tuner.choose(engine, run);
  launch(engine, shader, run, tuner.operations(run.call));
}

void run_and_reduce(Engine& engine, Tuner& tuner, Run& run) {
  const CallTypes& types = run.variant->types;
  if (types.reduce && !gives_position(*run.reduce)) return launch_best(engine, tuner, run);
  DeviceArray& answer = *run.outputs.front();
  std::vector<DeviceArray> arrays = new_outputs(run);
  launch_best(engine, tuner, run);
  answer.replace_with(types.reduce
                          ? coordinates_of(engine, arrays.back(), run.call, types.grid_rank)
                          : reduce(engine, *run.reduce, arrays.front(), run.call, types.grid_rank, answer.element));
}

/// A shader gives each number a whole word, so results of 8 or 16 bits are packed afterwards.
void run_and_pack(Engine& engine, Tuner& tuner, Run& run) {
  const std::vector<DeviceArray*> results = run.outputs;
  std::vector<DeviceArray> arrays = new_outputs(run);
  launch_best(engine, tuner, run);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i]->element == arrays[i].element) {
      results[i]->replace_with(std::move(arrays[i]));
      continue;
    }
    const auto bytes = static_cast<std::int64_t>(info(results[i]->element).bytes);
    const std::int64_t parts = static_cast<std::int64_t>(word_bytes) / bytes;
    const LibraryOptions options{divide_up(arrays[i].count(), parts), Element::i32};
    results[i]->replace_with(run_library(engine, "pack", options, {arrays[i], parts, 8 * bytes}));
  }
}

}  // namespace

void perform(Engine& engine, Tuners& tuners, Run run) {
  Tuner& tuner = tuners.try_emplace(run.variant, *run.variant).first->second;
  if (run.purpose == Run::Purpose::rehearsal) {
    const auto arrays = run.reduce || is_packed(run) ? new_outputs(run) : std::vector<DeviceArray>();
    Compiled& first = tuner.choose(engine, run);
    first.executable(engine);
    for (Compiled& later : first.later_steps) later.executable(engine);
    return;
  }
  std::vector<DeviceArray*> written = run.outputs;
  const auto& inputs = run.variant->plain.reflection().inputs;
  for (std::size_t i = 0; i < run.inputs.size(); ++i) {
    if (inputs[i].changed) written.push_back(run.inputs[i]);
  }
  engine.attempt(written, [&] {
    throw_if_cancelled(engine, run);
    if (run.reduce) return run_and_reduce(engine, tuner, run);
    if (is_packed(run)) return run_and_pack(engine, tuner, run);
    launch_best(engine, tuner, run);
  });
}

}  // namespace kernelc::runtime
