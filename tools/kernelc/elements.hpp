// The element types in which results are written.
#pragma once

#include <cstdint>

#include "kernelc/host_array.hpp"

namespace kernelc::command {

/// The library widens a result that a float may not hold. This gives floats back, if they hold every value after all.
HostArray as_floats_if_exact(const HostArray& result);

/// Puts a layer of a sweep at `index` on the stack's first axis, and widens the stack if their element types differ.
void put_layer(const HostArray& layer, HostArray& stack, std::int64_t index);

}  // namespace kernelc::command
