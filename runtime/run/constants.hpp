// Turns a script's constants into the host's arrays.
#pragma once

#include <optional>

#include "kernelc/constant.hpp"
#include "kernelc/host_array.hpp"

namespace kernelc::runtime {

/// An array with no type of its own holds `floats`. Gives nothing unless the constant is a number or a box of them.
std::optional<HostArray> host_array_of(const Constant& constant, Element floats);

}  // namespace kernelc::runtime
