#include "shaders/run.hpp"

#include <algorithm>
#include <deque>

#include "collectives/reduce.hpp"
#include "device/engine.hpp"
#include "shaders/bands.hpp"
#include "shaders/kernel_shaders.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

namespace {

/// Points the outputs of a job at new arrays: a partial for each workgroup, or else a value for each cell.
std::deque<DeviceArray> redirect_outputs(Run& job) {
  const Reflection& reflection = job.variant->plain.reflection();
  const bool fused = job.variant->types.reduce.has_value();
  std::deque<DeviceArray> arrays;
  job.outputs.clear();
  for (const Output& output : reflection.outputs) {
    Shape shape = fused ? Shape{volume(group_counts(reflection, job.call))}
                        : output_shape(output, job.call, reflection.grid_rank);
    job.outputs.push_back(&arrays.emplace_back(output.element, std::move(shape)));
  }
  return arrays;
}

DeviceArray* output_named(const Run& job, std::string_view name) {
  const auto& outputs = job.variant->plain.reflection().outputs;
  const auto found = std::ranges::find(outputs, name, &Output::name);
  return found == outputs.end() ? nullptr : job.outputs[found - outputs.begin()];
}

void run(Engine& engine, const Run& job) {
  Tuner& tuner = job.variant->tuner;
  Compiled& shader = tuner.choose(engine, job);
  launch(engine, shader, job, tuner.operations(job.call));
}

void run_and_reduce(Engine& engine, Run& job) {
  DeviceArray& answer = *job.outputs.front();
  const std::deque<DeviceArray> arrays = redirect_outputs(job);
  run(engine, job);

  DeviceArray* values = job.outputs.size() == 1 ? job.outputs.front() : output_named(job, "result");
  DeviceArray* positions = job.variant->types.reduce ? output_named(job, "index") : nullptr;
  answer.replace_with(
      reduce(engine, *job.reduce, *values, positions, job.call, job.variant->types.grid_rank, answer.element));
}

/// A shader gives each number a whole word, so results of 8 or 16 bits are packed afterwards.
void run_and_pack(Engine& engine, Run& job) {
  const std::vector<DeviceArray*> results = job.outputs;
  std::deque<DeviceArray> arrays = redirect_outputs(job);
  run(engine, job);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto bytes = static_cast<std::int64_t>(info(results[i]->element).bytes);
    const std::int64_t parts = static_cast<std::int64_t>(word_bytes) / bytes;
    results[i]->replace_with(
        results[i]->element == arrays[i].element
            ? std::move(arrays[i])
            : engine.library.run("pack",
                                 {.threads = {divide_up(arrays[i].count(), parts), 1, 1}, .result = Element::i32},
                                 {Operand::flat(arrays[i]), Operand::whole(parts), Operand::whole(8 * bytes)}));
  }
}

}  // namespace

Shape output_shape(const Output& output, const Call& call, int grid_rank) {
  Shape shape;
  shape.reserve(max_rank);
  for (int axis = grid_rank; axis-- > 0;) shape.push_back(call.extent.at(axis));
  if (output.components > 0) shape.push_back(output.components);
  return shape;
}

void perform(Engine& engine, Run job) {
  std::vector<DeviceArray*> written = job.outputs;
  const auto& inputs = job.variant->plain.reflection().inputs;
  for (std::size_t i = 0; i < job.inputs.size(); ++i) {
    if (inputs[i].changed) written.push_back(job.inputs[i]);
  }
  engine.attempt(written, [&] {
    throw_if_cancelled(engine, job);
    if (job.reduce) return run_and_reduce(engine, job);
    if (is_packed(job.variant->types.result)) return run_and_pack(engine, job);
    run(engine, job);
  });
}

void rehearse(Engine& engine, Run job) {
  job.purpose = Run::Purpose::rehearsal;
  std::deque<DeviceArray> arrays;
  if (job.reduce || is_packed(job.variant->types.result)) arrays = redirect_outputs(job);
  job.variant->tuner.choose(engine, job).executable(engine);
}

}  // namespace kernelc::runtime
