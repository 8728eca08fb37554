// Keeps the texture that `this.sample` filters in step with its array. The elements never leave the device's memory
// on their way, except on the fragment back end.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "arrays/transfer.hpp"
#include "collectives/library.hpp"
#include "collectives/reduce.hpp"

namespace kernelc::runtime {

namespace {

struct Range {
  double low = 0;
  double high = 1;
};

/// Whether the texels' scale depends on the values, and not only on their type.
bool needs_measuring(const DeviceArray& array) {
  if (array.texel == Element::f32) return false;
  return array.element == Element::f16 ? array.texel == Element::unorm8 : info(array.element).bytes > 2;
}

/// The least and the greatest finite element.
Range measure(Engine& engine, DeviceArray& array) {
  const auto extreme = [&](Reduce kind, double loser) {
    DeviceArray finite = run_library(engine, "finiteOr", {array.count()}, {array, loser});
    DeviceArray answer = reduce(engine, kind, finite, {}, 1);
    answer.taint = nullptr;  // The run that samples the array inherits any fault.
    float value = 0;
    download(engine, answer, answer.whole(), HostRows::of(std::as_writable_bytes(std::span(&value, 1))));
    return value;
  };
  const Range range{extreme(Reduce::min, HUGE_VAL), extreme(Reduce::max, -HUGE_VAL)};
  return range.low <= range.high ? range : Range{};
}

void choose_scale(Engine& engine, DeviceArray& array) {
  Sampled& sampled = *array.sampled;
  const ElementInfo& element = info(array.element);
  Range range = element.is_integer ? Range{element.low, element.high} : Range{};
  if (needs_measuring(array)) range = measure(engine, array);

  if (array.texel == Element::unorm8) {
    sampled.bias = range.low;
    sampled.scale = range.high > range.low ? range.high - range.low : 1;
  } else if (array.texel == Element::f16 && array.element != Element::f16) {
    // A power of two loses no bits. It puts the largest magnitude just under 2^15, where a half has most room below.
    int exponent = 0;
    std::frexp(std::max(-range.low, range.high), &exponent);
    sampled.scale = std::ldexp(1, std::max(exponent - 15, -100));
  }
}

void write_slice(Engine& engine, DeviceArray& array, const Slice& slice) {
  constexpr std::int64_t slab_bytes = std::int64_t{32} << 20;
  const Sampled& sampled = *array.sampled;
  const std::size_t row_bytes = round_up(slice.size[3] * info(array.texel).bytes, api_alignment);
  const std::int64_t slab_rows = slab_bytes / static_cast<std::int64_t>(row_bytes);
  const std::int64_t rows = std::min(slice.size[2], slab_rows);
  const std::int64_t planes = std::max<std::int64_t>(1, slab_rows / slice.size[2]);

  const bool floats = array.texel == Element::f32;
  const char* kernel = floats ? "floatTexels" : (array.texel == Element::f16 ? "halfTexels" : "byteTexels");
  const Dims shape = dims_of(array.shape);
  for (std::int64_t z = 0; z < slice.size[1]; z += planes) {
    for (std::int64_t y = 0; y < slice.size[2]; y += rows) {
      const Subgrid slab{{slice.offset[3], slice.offset[2] + y, slice.offset[1] + z},
                         {slice.size[3], std::min(rows, slice.size[2] - y), std::min(planes, slice.size[1] - z)}};
      const LibraryOptions options{.threads = static_cast<std::int64_t>(row_bytes / word_bytes),
                                   .result = floats ? Element::f32 : Element::u32,
                                   .rows = slab.count[1],
                                   .planes = slab.count[2]};
      DeviceArray texels = run_library(
          engine, kernel, options,
          {Operand(array, array.element, {shape[1], shape[2], shape[3]}), slab.first, sampled.bias, 1 / sampled.scale});
      engine.driver->write_texture(*sampled.texture, slab, engine.buffer_of(texels), row_bytes);
    }
  }
}

Sampled make_texture(Engine& engine, const DeviceArray& array) {
  const Limits& limits = engine.capabilities.info.limits;
  const bool is_3d = array.shape.size() == 3;
  const int limit = is_3d ? limits.texture_3d : limits.texture_2d;
  const Dims shape = dims_of(array.shape);
  if (array.count() == 0) throw ArgumentError("this.sample cannot read an empty array");
  if (std::ranges::max(shape) > limit) {
    throw LimitError(
        fmt::format("this.sample cannot read an array of the shape [{}]: the device's limit for a side of "
                    "a {}D texture is {}",
                    fmt::join(array.shape, ", "), is_3d ? 3 : 2, limit));
  }
  if (array.texel == Element::f32 && !limits.filters_f32) {
    // This scale makes the shader interpolate the elements itself. It must still have some texture bound.
    return {.texture = engine.driver->make_texture(Element::unorm8, {1, 1, 1}, is_3d), .scale = NAN};
  }
  return {.texture = engine.driver->make_texture(array.texel, {shape[3], shape[2], shape[1]}, is_3d),
          .stale = {array.whole()}};
}

void update_texture(Engine& engine, DeviceArray& array) {
  if (Faults::has_failed(array.taint)) return;  // No run reads it.
  if (!array.sampled) array.sampled = std::make_unique<Sampled>(make_texture(engine, array));
  Sampled& sampled = *array.sampled;
  if (sampled.stale.empty() || std::isnan(sampled.scale)) return;

  const auto before = std::pair(sampled.scale, sampled.bias);
  choose_scale(engine, array);
  if (before != std::pair(sampled.scale, sampled.bias)) sampled.stale = {array.whole()};
  for (const Slice& slice : sampled.stale) write_slice(engine, array, slice);
  sampled.stale.clear();
}

}  // namespace

void update_textures(Engine& engine, const Run& run) {
  for (const Binding& binding : run.variant->plain.reflection().bindings) {
    if (binding.kind == Binding::Kind::sampled) update_texture(engine, *run.inputs.at(binding.index));
  }
}

}  // namespace kernelc::runtime
