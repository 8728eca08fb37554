// Tune::search: times every schedule that the optimiser offers, and remembers the fastest on disk.
#pragma once

#include "kernelc/transpiler.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

std::optional<Schedule> remembered_winner(const Engine& engine, const Run& run);

/// Changes none of the run's arrays. Gives nothing if the optimiser has no schedule to time.
std::optional<Schedule> search(Engine& engine, Request request, const Run& run, double operations);

}  // namespace kernelc::runtime
