#include "run/fused_shaders.hpp"

#include <algorithm>
#include <cmath>

namespace kernelc::runtime {

std::optional<Run> FusedShaders::fuse(DeviceState& device, std::span<const Run> runs,
                                      const std::vector<DeviceArray*>& stored) {
  constexpr std::size_t max_candidates = 1024;
  const Wiring wiring = wiring_of(runs, stored);
  const std::lock_guard lock(mutex_);
  if (candidates_.size() == max_candidates && !candidates_.contains(wiring)) return std::nullopt;
  Candidate& candidate = candidates_[wiring];
  if (!candidate.is_tried && is_earned(device, runs, candidate)) {
    candidate.variant = compile(device, runs, wiring);
    candidate.is_tried = true;
  }
  if (candidate.variant == nullptr) return std::nullopt;
  Run run = joined(runs, wiring);
  if (!assumptions_hold(candidate.variant->plain.reflection(), run.call)) return std::nullopt;
  run.variant = candidate.variant;
  run.outputs = stored;
  return run;
}

/// An array has one position, however many runs read it. Each scalar has its own.
FusedShaders::Wiring FusedShaders::wiring_of(std::span<const Run> runs, const std::vector<DeviceArray*>& stored) {
  std::vector<const DeviceArray*> arrays;
  const auto position_of = [&](const DeviceArray* array) {
    const auto position = (array != nullptr ? std::ranges::find(arrays, array) : arrays.end()) - arrays.begin();
    if (position == std::ssize(arrays)) arrays.push_back(array);
    return static_cast<int>(position);
  };
  Wiring wiring;
  for (const Run& run : runs) {
    wiring.variants.push_back(run.variant);
    std::ranges::transform(run.inputs, std::back_inserter(wiring.positions), position_of);
    std::ranges::transform(run.outputs, std::back_inserter(wiring.positions), position_of);
  }
  std::ranges::transform(stored, std::back_inserter(wiring.stored), position_of);
  return wiring;
}

/// The fused run, but for its shader and its outputs.
Run FusedShaders::joined(std::span<const Run> runs, const Wiring& wiring) {
  const Run& first = runs.front();
  Run fused{.call = {.output = first.call.output, .extent = first.call.extent},
            .reduce = runs.back().reduce,
            .cancellations = first.cancellations,
            .purpose = first.purpose,
            .has_true_inputs = first.has_true_inputs};
  auto position = wiring.positions.begin();
  const auto add = [&](DeviceArray* input, const Call::Argument& argument) {
    if (*position++ != std::ssize(fused.inputs)) return;
    fused.inputs.push_back(input);
    fused.call.arguments.push_back(argument);
  };
  for (const Run& run : runs) {
    for (std::size_t i = 0; i < run.inputs.size(); ++i) add(run.inputs[i], run.call.arguments[i]);
    for (const DeviceArray* output : run.outputs) add(nullptr, {.shape = output->shape});
    if (!draws_random_numbers(run.variant->plain.reflection())) continue;
    fused.seed = run.seed;
    fused.run_number = run.run_number;
  }
  return fused;
}

Fusion FusedShaders::fusion_of(std::span<const Run> runs, const Wiring& wiring) {
  auto position = wiring.positions.begin();
  const auto take = [&](std::ptrdiff_t count) {
    position += count;
    return std::vector(position - count, position);
  };
  Fusion fusion{.stored = wiring.stored};
  for (const Run& run : runs) {
    const Variant& alone = *run.variant;
    fusion.stages.push_back({alone.owner.entry(), alone.request.signature, alone.request.call,
                             take(std::ssize(run.inputs)), take(std::ssize(run.outputs))});
  }
  return fusion;
}

/// A fused shader is compiled once going without it has cost as much as the compile would. So a short pipeline of small
/// steps pays nothing, and no pipeline pays more than twice what it had to.
bool FusedShaders::is_earned(const DeviceState& device, std::span<const Run> runs, Candidate& candidate) const {
  constexpr double compile_seconds = 0.1;
  constexpr double dispatch_seconds = 4e-6;
  constexpr double operations_per_stored_cell = 8;
  // After this many, each costs twice the one before, so that calls in no regular order cannot compile without end.
  constexpr int free_shaders = 16;

  const auto cells = static_cast<double>(volume(runs.front().call.extent));
  const double seam_seconds =
      dispatch_seconds + expected_seconds(device.capabilities(), {}, cells * operations_per_stored_cell);
  candidate.lost_seconds += seam_seconds * static_cast<double>(runs.size() - 1);
  const int excess = static_cast<int>(variants_.size()) - free_shaders;
  if (candidate.lost_seconds >= std::ldexp(compile_seconds, std::max(excess, 0))) return true;

  const bool is_asked =
      runs.front().variant->owner.tune() != Tune::automatic || runs.front().purpose == Run::Purpose::rehearsal;
  // Where most of the runs are their kernel's first, the driver compiles one shader in place of several.
  const bool saves_compiles = 2 * std::ranges::count(runs, 0U, &Run::run_number) > std::ssize(runs);
  return excess < 0 && (is_asked || saves_compiles);
}

/// The shader counts as the last kernel's. Gives null, and says why, if it cannot be made.
Variant* FusedShaders::compile(DeviceState& device, std::span<const Run> runs, const Wiring& wiring) {
  const Variant& last = *runs.back().variant;
  const auto decline = [&](Severity severity, const std::string& why) {
    last.owner.report(
        {{.severity = severity, .location = last.owner.entry().location, .message = "not fused: " + why}});
    return nullptr;
  };
  Request request = last.request;
  request.call = joined(runs, wiring).call;
  request.fusion = fusion_of(runs, wiring);
  try {
    Variant& variant = variants_.emplace_back(
        Variant{last.owner, {.grid_rank = last.types.grid_rank, .reduce = last.types.reduce}, request});
    if (variant.plain.shader().may_spend_loop_budget)
      return decline(Severity::remark, "together, their loops may take more turns than the driver allows a thread");
    device.call([&](Engine& engine) { variant.plain.executable(engine); });
    last.owner.report(variant.plain.shader().diagnostics);
    return &variant;
  } catch (const CompileError& error) {  // The kernels together may pass a limit that each keeps.
    return decline(Severity::remark, error.diagnostics().front().message);
  } catch (const InternalError& error) {
    if (runs.front().variant->owner.tune() == Tune::always) throw;
    return decline(Severity::warning, error.what());
  }
}

}  // namespace kernelc::runtime
