#include "arrays/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "collectives/reduce.hpp"
#include "device/engine.hpp"

namespace kernelc::runtime {

namespace {

struct Range {
  double low = 0;
  double high = 1;
};

TexelFormat format_for(const DeviceArray& array) {
  if (array.sample_format == SampleFormat::f16) return TexelFormat::f16;
  return array.sample_format == SampleFormat::unorm8 ? TexelFormat::unorm8 : TexelFormat::f32;
}

/// Whether the texels' scale depends on the values, and not only on their type.
bool needs_measuring(const DeviceArray& array, TexelFormat format) {
  if (format == TexelFormat::f32) return false;
  return array.element == Element::f16 ? format == TexelFormat::unorm8 : info(array.element).bytes > 2;
}

/// The least and the greatest finite element.
Range measure(Engine& engine, DeviceArray& array) {
  const auto extreme = [&](Reduce kind, double loser) {
    DeviceArray finite = engine.library.run("finiteOr", {.threads = {array.count(), 1, 1}},
                                            {Operand::flat(array), Operand::real(loser)});
    DeviceArray answer = reduce(engine, kind, finite, nullptr, {}, 1);
    answer.taint = nullptr;  // The run that samples the array inherits any fault.
    float value = 0;
    download(engine, answer, answer.whole(), HostRows::of(std::as_writable_bytes(std::span(&value, 1))));
    return value;
  };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Range range{extreme(Reduce::min, infinity), extreme(Reduce::max, -infinity)};
  return range.low <= range.high ? range : Range{};
}

void choose_scale(Engine& engine, DeviceArray& array) {
  Sampled& sampled = *array.sampled;
  const ElementInfo& element = info(array.element);
  Range range = element.is_integer ? Range{element.low, element.high} : Range{};
  if (needs_measuring(array, sampled.format)) range = measure(engine, array);

  if (sampled.format == TexelFormat::unorm8) {
    sampled.bias = range.low;
    sampled.scale = range.high > range.low ? range.high - range.low : 1;
  } else if (sampled.format == TexelFormat::f16 && array.element != Element::f16) {
    // A power of two loses no bits. It puts the largest magnitude just under 2^15, where a half has most room below.
    int exponent = 0;
    std::frexp(std::max(-range.low, range.high), &exponent);
    sampled.scale = std::ldexp(1, std::max(exponent - 15, -100));
  }
}

void write_box(Engine& engine, DeviceArray& array, const Slice& box) {
  constexpr std::int64_t slab_bytes = std::int64_t{32} << 20;
  const Sampled& sampled = *array.sampled;
  const std::size_t row_bytes = round_up(box.size[3] * bytes_of(sampled.format), api_alignment);
  const std::int64_t slab_rows = slab_bytes / static_cast<std::int64_t>(row_bytes);
  const std::int64_t rows = std::min(box.size[2], slab_rows);
  const std::int64_t planes = std::max<std::int64_t>(1, slab_rows / box.size[2]);

  const bool floats = sampled.format == TexelFormat::f32;
  const char* kernel = floats ? "floatTexels" : (sampled.format == TexelFormat::f16 ? "halfTexels" : "byteTexels");
  const Dims shape = dims_of(array.shape);
  for (std::int64_t z = 0; z < box.size[1]; z += planes) {
    for (std::int64_t y = 0; y < box.size[2]; y += rows) {
      const Subgrid slab{{box.offset[3], box.offset[2] + y, box.offset[1] + z},
                         {box.size[3], std::min(rows, box.size[2] - y), std::min(planes, box.size[1] - z)}};
      const Extent threads{static_cast<std::int64_t>(row_bytes / word_bytes), slab.count[1], slab.count[2]};
      DeviceArray texels = engine.library.run(
          kernel, {.threads = threads, .result = floats ? Element::f32 : Element::u32},
          {Operand::array(array, array.element, {shape[1], shape[2], shape[3]}), Operand::wholes(slab.first),
           Operand::real(sampled.bias), Operand::real(1 / sampled.scale)});
      engine.driver->write_texture(*sampled.texture, slab, engine.buffer_of(texels), row_bytes);
    }
  }
}

void make_texture(Engine& engine, DeviceArray& array) {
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
  const TexelFormat format = format_for(array);
  if (format == TexelFormat::f32 && !limits.filters_f32) {
    // This scale makes the shader interpolate the elements itself. It must still have some texture bound.
    array.sampled =
        std::make_unique<Sampled>(Sampled{.texture = engine.driver->make_texture(TexelFormat::unorm8, {1, 1, 1}, is_3d),
                                          .scale = std::numeric_limits<double>::quiet_NaN()});
    return;
  }
  auto texture = engine.driver->make_texture(format, {shape[3], shape[2], shape[1]}, is_3d);
  array.sampled =
      std::make_unique<Sampled>(Sampled{.texture = std::move(texture), .format = format, .stale = {array.whole()}});
}

}  // namespace

const Sampled& sampled(Engine& engine, DeviceArray& array) {
  if (!array.sampled) make_texture(engine, array);
  Sampled& sampled = *array.sampled;
  if (sampled.stale.empty() || std::isnan(sampled.scale)) return sampled;

  const auto before = std::pair(sampled.scale, sampled.bias);
  choose_scale(engine, array);
  if (before != std::pair(sampled.scale, sampled.bias)) sampled.stale = {array.whole()};
  for (const Slice& box : sampled.stale) write_box(engine, array, box);
  sampled.stale.clear();
  return sampled;
}

}  // namespace kernelc::runtime
