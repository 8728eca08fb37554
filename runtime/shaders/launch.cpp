#include "shaders/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <list>
#include <map>

namespace kernelc::runtime {

namespace {

std::uint64_t bits_of(double value, Uniform::Type type) {
  if (type == Uniform::Type::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == Uniform::Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  constexpr double past_int64 = 0x1p63;
  const auto whole = std::abs(value) < past_int64 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) : 0;
  return type == Uniform::Type::two_words ? whole : static_cast<std::uint32_t>(whole);
}

class Launch {
 public:
  Launch(Engine& engine, Compiled& shader, const Run& run)
      : engine_(engine), shader_(shader), reflection_(shader.reflection()), run_(run) {}

  void send(double operations) {
    Taint taint;
    for (const DeviceArray* array : run_.inputs) {
      if (array != nullptr) taint = engine_.faults.merge(taint, array->taint);
    }
    if (!Faults::has_failed(taint)) {
      Dispatch dispatch = bind();
      if (can_fail()) {
        const Faults::Sites sites = run_.fault_sites ? run_.fault_sites : shader_.fault_sites();
        taint = engine_.faults.watch(dispatch, taint, sites, run_.purpose == Run::Purpose::trial);
      }
      run_in_bands(engine_, dispatch, run_, shader_.pace, operations);
      if (log_ != nullptr && run_.purpose == Run::Purpose::run) take_log();
      for (auto& [array, spare] : spares_) array->replace_with(std::move(spare));
    }
    // Other pieces write the rest of a piece's outputs.
    for (DeviceArray* array : run_.outputs)
      mark(*array, run_.piece ? engine_.faults.merge(array->taint, taint) : taint);
    for (std::size_t i = 0; i < run_.inputs.size(); ++i) {
      if (reflection_.inputs[i].changed) mark(*run_.inputs[i], taint);
    }
  }

 private:
  static void mark(DeviceArray& array, const Taint& taint) {
    array.taint = taint;
    array.mark_written(array.whole());
  }

  void take_log() {
    if (run_.piece) return run_.piece->log->add(engine_, reflection_, *log_);
    Log log;
    log.add(engine_, reflection_, *log_);
    log.print(engine_.shared);
  }

  [[nodiscard]] bool can_fail() const {
    // A shader that logs lists its sites whether or not it can fail.
    if (log_ == nullptr) return !reflection_.faults.empty();
    return std::ranges::count(reflection_.bindings, Binding::Kind::status, &Binding::kind) != 0;
  }

  DeviceArray& input(int index) {
    const auto i = static_cast<std::size_t>(index);
    return i < run_.inputs.size() ? *run_.inputs[i] : shader_.table(engine_, i);
  }

  const Sampled& sampled(int index) {
    if (!input(index).sampled) throw InternalError("a run samples an array that has no texture");
    return *input(index).sampled;
  }

  Dispatch bind() {
    Dispatch dispatch{.executable = &shader_.executable(engine_), .reflection = &reflection_, .call = &run_.call};
    for (std::size_t i = 0; i < run_.outputs.size(); ++i) dispatch.outputs.push_back(&output_buffer(i));
    dispatch.bindings.reserve(reflection_.bindings.size());
    for (const Binding& binding : reflection_.bindings) {
      const bool is_texture = binding.kind == Binding::Kind::sampled;
      dispatch.bindings.push_back(
          {buffer_for(binding, dispatch), is_texture ? sampled(binding.index).texture.get() : nullptr});
    }
    dispatch.uniforms.reserve(reflection_.uniforms.size());
    for (const Uniform& uniform : reflection_.uniforms) {
      dispatch.uniforms.push_back(bits_of(value(uniform.source), uniform.type));
    }
    return dispatch;
  }

  /// An output that is also an input is written to a spare, unless the compiler proved that it need not be.
  Buffer& output_buffer(std::size_t index) {
    DeviceArray& array = *run_.outputs[index];
    const bool is_read = std::ranges::find(run_.inputs, &array) != run_.inputs.end();
    if (!is_read || (index == 0 && reflection_.in_place)) return engine_.buffer_of(array);
    return engine_.buffer_of(spares_.emplace_back(&array, DeviceArray(array.element, array.shape)).second);
  }

  Buffer* buffer_for(const Binding& binding, const Dispatch& dispatch) {
    switch (binding.kind) {
      case Binding::Kind::input:
      case Binding::Kind::texels: return &engine_.buffer_of(input(binding.index));
      case Binding::Kind::pool: return &pool(binding.pooled);
      case Binding::Kind::output: return dispatch.outputs[binding.index];
      case Binding::Kind::scratch: return &scratch(dispatch);
      case Binding::Kind::log: return log_ = &*pools_.emplace_back(open_log(engine_, reflection_));
      default: return nullptr;
    }
  }

  Buffer& pool(const std::vector<int>& members) {
    constexpr std::size_t vector_bytes = 16;
    std::size_t bytes = 0;
    for (const int member : members) {
      pool_offsets_[member] = bytes;
      bytes += round_up(input(member).bytes(), vector_bytes);
    }
    const Limits& limits = engine_.capabilities.info.limits;
    if (static_cast<std::int64_t>(bytes) > limits.array_bytes) {
      throw LimitError(
          fmt::format("this device binds {} arrays to a shader, so {} of this kernel's must share one; together they "
                      "have {} bytes, and the limit for an array is {}",
                      limits.bindings, members.size(), bytes, limits.array_bytes));
    }
    Buffer& pool = *pools_.emplace_back(engine_.pool.lease(bytes));
    for (const int member : members) {
      DeviceArray& array = input(member);
      if (array.count() == 0) continue;
      engine_.driver->copy(engine_.buffer_of(array), 0, pool, pool_offsets_[member],
                           round_up(array.bytes(), word_bytes));
    }
    return pool;
  }

  Buffer& scratch(const Dispatch& dispatch) {
    const std::int64_t groups = std::min(volume(workgroups_of(dispatch).count), reflection_.scratch_groups);
    return *pools_.emplace_back(engine_.pool.lease(static_cast<std::size_t>(groups * reflection_.scratch_bytes)));
  }

  double value(const Quantity& quantity) {
    switch (quantity.kind) {
      case Quantity::Kind::first_invocation:  // Set for each band.
      case Quantity::Kind::zero: return 0;
      case Quantity::Kind::seed: return run_.seed;
      case Quantity::Kind::run: return run_.run_number;
      case Quantity::Kind::pool_offset: return static_cast<double>(pool_offsets_.at(quantity.input)) / word_bytes;
      case Quantity::Kind::sample_scale: return sampled(quantity.input).scale;
      case Quantity::Kind::sample_bias: return sampled(quantity.input).bias;
      default: return value_of(quantity, run_.call);
    }
  }

  Engine& engine_;
  Compiled& shader_;
  const Reflection& reflection_;
  const Run& run_;
  std::list<std::pair<DeviceArray*, DeviceArray>> spares_;
  std::vector<BufferPool::Lease> pools_;
  std::map<int, std::size_t> pool_offsets_;
  Buffer* log_ = nullptr;
};

/// A plan's scratch arrays, by number.
using Scratch = std::map<int, DeviceArray>;

void launch_step(Engine& engine, Compiled& shader, Run run, double operations, Scratch& scratch) {
  const Shape shape{volume(group_counts(shader.reflection(), run.call))};
  std::list<DeviceArray> written;
  run.outputs.clear();
  for (const Output& output : shader.reflection().outputs)
    run.outputs.push_back(&written.emplace_back(output.element, shape));
  Launch(engine, shader, run).send(operations);
  for (std::size_t i = 0; i < run.outputs.size(); ++i)
    scratch.insert_or_assign(shader.step().writes.at(i), std::move(*run.outputs[i]));
}

}  // namespace

Shape output_shape(const Output& output, const Call& call, int grid_rank) {
  Shape shape;
  shape.reserve(max_rank);
  for (int axis = grid_rank; axis-- > 0;) shape.push_back(call.extent.at(axis));
  if (output.components > 0) shape.push_back(output.components);
  return shape;
}

std::vector<DeviceArray> new_outputs(Run& run) {
  const Reflection& reflection = run.variant->plain.reflection();
  const bool shader_reduces = run.variant->types.reduce.has_value();
  std::vector<DeviceArray> arrays;
  arrays.reserve(reflection.outputs.size());
  run.outputs.clear();
  for (const Output& output : reflection.outputs) {
    Shape shape = shader_reduces ? Shape{1} : output_shape(output, run.call, reflection.grid_rank);
    run.outputs.push_back(&arrays.emplace_back(output.element, std::move(shape)));
  }
  return arrays;
}

void launch(Engine& engine, Compiled& shader, const Run& run, double operations) {
  if (shader.later_steps.empty()) return Launch(engine, shader, run).send(operations);
  Scratch scratch;
  launch_step(engine, shader, run, operations, scratch);
  for (Compiled& later : shader.later_steps) {
    const Plan::Step& step = later.step();
    do {
      const std::int64_t threads = scratch.at(step.reads.front()).count();
      if (step.repeats && threads == 1) break;
      Run next{.call = {.output = {threads, 1, 1}, .extent = {threads, 1, 1}}, .purpose = Run::Purpose::helper};
      for (const int array : step.reads) {
        next.inputs.push_back(&scratch.at(array));
        next.call.arguments.push_back({.shape = scratch.at(array).shape});
      }
      launch_step(engine, later, std::move(next), static_cast<double>(threads), scratch);
    } while (step.repeats);
  }
  const std::vector<int>& results = shader.later_steps.back().step().writes;
  for (std::size_t i = 0; i < results.size(); ++i) run.outputs[i]->replace_with(std::move(scratch.at(results[i])));
}

}  // namespace kernelc::runtime
