// A result as a PNG, and what the user is told of how its numbers became colours.
#pragma once

#include <optional>
#include <string>

#include "kernelc/formats.hpp"

namespace kernelc::command {

struct Picture {
  HostArray colours;
  std::string report;  ///< For stderr; empty if the colours are just the result's.
};

/// `range` is that of --range. Throws Error if the result's colours are on no known scale.
Picture draw(const HostArray& result, std::optional<ValueRange> range, const std::string& path);

}  // namespace kernelc::command
