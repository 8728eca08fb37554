#include "shaders/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <list>
#include <map>

#include "arrays/sampling.hpp"
#include "device/engine.hpp"
#include "shaders/bands.hpp"
#include "shaders/kernel_shaders.hpp"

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
  Launch(Engine& engine, Compiled& shader, const Run& job)
      : engine_(engine), shader_(shader), reflection_(shader.reflection()), job_(job) {}

  void run(double operations) {
    Taint taint;
    for (const DeviceArray* array : job_.inputs) {
      if (array != nullptr) taint = engine_.faults.merge(taint, array->taint);
    }
    if (!Faults::has_failed(taint)) {
      Dispatch dispatch = bind();
      if (!reflection_.faults.empty()) {
        taint = engine_.faults.watch(dispatch, taint, shader_.fault_sites(), job_.purpose == Run::Purpose::trial);
      }
      run_in_bands(engine_, dispatch, job_, shader_.pace, operations);
      for (auto& [array, spare] : spares_) array->replace_with(std::move(spare));
    }
    for (DeviceArray* array : job_.outputs) mark(*array, taint);
    for (std::size_t i = 0; i < job_.inputs.size(); ++i) {
      if (reflection_.inputs[i].changed) mark(*job_.inputs[i], taint);
    }
  }

 private:
  static void mark(DeviceArray& array, const Taint& taint) {
    array.taint = taint;
    array.mark_written(array.whole());
  }

  DeviceArray& input(int index) {
    const auto i = static_cast<std::size_t>(index);
    return i < job_.inputs.size() ? *job_.inputs[i] : shader_.table(engine_, i);
  }

  Dispatch bind() {
    Dispatch dispatch{.program = &shader_.executable(engine_), .reflection = &reflection_, .call = &job_.call};
    for (std::size_t i = 0; i < job_.outputs.size(); ++i) dispatch.outputs.push_back(&output_buffer(i));
    dispatch.bindings.reserve(reflection_.bindings.size());
    for (const Binding& binding : reflection_.bindings) dispatch.bindings.push_back(resource_for(binding, dispatch));
    dispatch.uniforms.reserve(reflection_.uniforms.size());
    for (const Uniform& uniform : reflection_.uniforms) {
      dispatch.uniforms.push_back(bits_of(value(uniform.source), uniform.type));
    }
    return dispatch;
  }

  /// An output that is also an input is written to a spare, unless the compiler proved that it need not be.
  Buffer& output_buffer(std::size_t index) {
    DeviceArray& array = *job_.outputs[index];
    const bool is_read = std::ranges::find(job_.inputs, &array) != job_.inputs.end();
    if (!is_read || (index == 0 && reflection_.in_place)) return engine_.buffer_of(array);
    return engine_.buffer_of(spares_.emplace_back(&array, DeviceArray(array.element, array.shape)).second);
  }

  Dispatch::Resource resource_for(const Binding& binding, const Dispatch& dispatch) {
    switch (binding.kind) {
      case Binding::Kind::input:
        return {.buffer = &engine_.buffer_of(input(binding.index)),
                .written = reflection_.inputs[binding.index].changed};
      case Binding::Kind::pool: return {.buffer = &pool(binding.pooled)};
      case Binding::Kind::sampled: return {.texture = sampled(engine_, input(binding.index)).texture.get()};
      case Binding::Kind::output: return {.buffer = dispatch.outputs[binding.index], .written = true};
      case Binding::Kind::scratch: return {.buffer = &scratch(dispatch), .written = true};
      case Binding::Kind::sampler:
      case Binding::Kind::status: break;
    }
    return {};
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
      case Quantity::Kind::seed: return job_.seed;
      case Quantity::Kind::run: return job_.run_number;
      case Quantity::Kind::pool_offset: return static_cast<double>(pool_offsets_.at(quantity.input)) / word_bytes;
      case Quantity::Kind::sample_scale: return sampled(engine_, input(quantity.input)).scale;
      case Quantity::Kind::sample_bias: return sampled(engine_, input(quantity.input)).bias;
      default: return value_of(quantity, job_.call);
    }
  }

  Engine& engine_;
  Compiled& shader_;
  const Reflection& reflection_;
  const Run& job_;
  std::list<std::pair<DeviceArray*, DeviceArray>> spares_;
  std::vector<BufferPool::Lease> pools_;
  std::map<int, std::size_t> pool_offsets_;
};

}  // namespace

void launch(Engine& engine, Compiled& shader, const Run& job, double operations) {
  Launch(engine, shader, job).run(operations);
}

}  // namespace kernelc::runtime
