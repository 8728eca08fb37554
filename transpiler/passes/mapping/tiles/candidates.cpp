#include "passes/mapping/tiles/candidates.hpp"

#include <algorithm>

namespace kernelc::passes::schedule {
namespace {

std::vector<Layout> for_a_line(bool stages) {
  std::vector<Layout> layouts;
  for (const auto& [run, runs] : {std::pair(1, 1), {1, 2}, {1, 4}, {1, 8}, {4, 1}, {4, 2}, {4, 4}}) {
    layouts.push_back({.run = run, .runs = runs, .lanes = {128, 1}, .unroll = 8});
  }
  if (!stages) return layouts;
  for (const int runs : {1, 2, 4}) layouts.push_back({.runs = runs, .lanes = {128, 1}, .unroll = 16, .depth = 512});
  layouts.push_back({.lanes = {128, 1}, .unroll = 8, .depth = 128});
  return layouts;
}

std::vector<Layout> for_a_plane(bool stages) {
  std::vector<Layout> layouts{{.unroll = 8}};
  layouts.push_back({.runs = 4, .rows = 2, .lanes = {64, 2}});
  for (const auto& [run, runs, rows] :
       {std::tuple(1, 1, 4), {1, 1, 8}, {1, 4, 1}, {1, 4, 4}, {4, 1, 1}, {4, 1, 2}, {4, 1, 4}, {4, 2, 4}, {4, 2, 8}}) {
    layouts.push_back({.run = run,
                       .runs = runs,
                       .rows = rows,
                       .lanes = run * runs * rows >= 32 ? std::array{16, 8} : std::array{32, 4}});
  }
  if (!stages) return layouts;
  for (const auto& [runs, rows] : {std::pair(1, 4), {1, 8}, {2, 8}}) {
    layouts.push_back({.run = 4, .runs = runs, .rows = rows, .lanes = {16, 16}, .unroll = 8, .depth = 16});
  }
  layouts.push_back({.run = 4, .runs = 2, .rows = 8, .lanes = {16, 16}, .unroll = 8, .depth = 8, .prefetch = true});

  layouts.push_back({.run = 4, .runs = 2, .rows = 8, .lanes = {16, 8}, .unroll = 8, .depth = 8, .prefetch = true});
  layouts.push_back({.run = 4, .rows = 4, .lanes = {8, 8}, .depth = 4});
  return layouts;
}

}  // namespace

std::vector<Layout> candidates_for(const Box& box, const Target& target, bool has_loops) {
  // Shared memory is no faster than any other to a software renderer.
  const bool stages = has_loops && !target.machine.is_cpu;
  std::vector<Layout> fitted;

  for (Layout layout : box.size(1) == 1 ? for_a_line(stages) : for_a_plane(stages)) {
    const int wanted = std::min(layout.invocations(), target.limits.max_invocations);
    const auto most = [&](int axis) {
      return static_cast<int>(std::min<std::int64_t>(box.size(axis) / layout.block(axis), wanted));
    };
    // With no loop to share, a few cells are enough to keep the memory busy.
    if (most(0) == 0 || most(1) == 0 || (!has_loops && layout.cells() > 8)) continue;
    // Lanes that one axis has no room for go to the other.
    layout.lanes[0] = std::min(most(0), std::max(layout.lanes[0], wanted / most(1)));
    layout.lanes[1] = std::min(most(1), wanted / layout.lanes[0]);
    if (std::ranges::count(fitted, layout) == 0) fitted.push_back(layout);
  }
  return fitted;
}

}  // namespace kernelc::passes::schedule
