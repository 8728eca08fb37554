// Tune::search: times every schedule that the optimiser offers, and remembers the fastest on disk.
#pragma once

#include <optional>

#include "kernelc/transpiler.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

struct Winner {
  std::optional<int> rank;  ///< For Request::schedule. None if the plain shader won.
};

std::optional<Winner> remembered_winner(const Engine& engine, const Variant& variant, const Call& call);

/// Changes none of the run's arrays. Gives nothing if the optimiser has no schedule to time.
std::optional<Winner> search(Engine& engine, Request request, const Run& run, double operations);

}  // namespace kernelc::runtime
