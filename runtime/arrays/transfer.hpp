// Moves slices of elements from an array to another, to its texture, and to and from the host.
#pragma once

#include <future>
#include <optional>

#include "device/host_copy.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

/// The position of the slice's first element, if the others follow it with no gap.
std::optional<std::int64_t> start_of_stretch(const DeviceArray& array, const Slice& slice);

void upload(Engine& engine, DeviceArray& to, const Slice& slice, const HostRows& rows);

/// Throws the array's fault.
void download(Engine& engine, DeviceArray& from, const Slice& slice, const HostRows& rows);

/// The arrays have one element type. They may be the same array, and the slices may overlap.
void copy_slice(Engine& engine, DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset);

/// Brings the textures that `this.sample` filters up to date, for the arrays that a run samples. Call it before the run
/// is launched. Throws LimitError.
void update_textures(Engine& engine, const Run& run);

/// Repeats two words over the whole array.
void fill(Engine& engine, DeviceArray& array, std::uint64_t pattern);

/// Keeps the promise once the elements have arrived. The device's thread goes on with later work until then.
void start_download(Engine& engine, DeviceArray& from, const Slice& slice,
                    const std::shared_ptr<std::promise<HostArray>>& promise);

}  // namespace kernelc::runtime
