// What the command prints as JSON. docs/command.md and docs/shipping.md describe the fields.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kernelc/device.hpp"
#include "kernelc/reflection.hpp"

namespace kernelc::command {

struct CheckedEntry {
  Entry entry;
  bool ok = true;
};

struct Timings {
  DeviceInfo device;
  std::string schedule;
  double compile_ms = 0;
  double transpile_ms = 0;
  double median_ms = 0;
  double min_ms = 0;
  double queued_ms = 0;  ///< A run's share of many that are queued together and waited for once.
  std::size_t runs = 0;
};

std::string to_json(const std::vector<CheckedEntry>& entries, const std::vector<Diagnostic>& diagnostics);
std::string to_json(const Timings& timings);
std::string to_json(const DeviceList& list);
/// `indent` is -1 for one line.
std::string to_json(const Reflection& reflection, int indent);

}  // namespace kernelc::command
