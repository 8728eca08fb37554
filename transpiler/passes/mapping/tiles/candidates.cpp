// Builds each layout that the target's LayoutPolicy allows on a copy of the module, and has the cost model rank them.
#include "passes/mapping/tiles/tiles.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

std::vector<Tiles> layouts_for_a_line() {
  std::vector<Tiles> layouts;
  for (const auto& [run, runs] : {std::pair(1, 1), {1, 2}, {1, 4}, {1, 8}, {4, 1}, {4, 2}, {4, 4}})
    layouts.push_back({.run = run, .runs = runs, .lanes = {128, 1}, .unroll = 8});
  for (const int runs : {1, 2, 4}) layouts.push_back({.runs = runs, .lanes = {128, 1}, .unroll = 16, .depth = 512});
  layouts.push_back({.lanes = {128, 1}, .unroll = 8, .depth = 128});
  return layouts;
}

std::vector<Tiles> layouts_for_a_plane() {
  std::vector<Tiles> layouts{{.unroll = 8}, {.runs = 4, .rows = 2, .lanes = {64, 2}}};
  for (const auto& [run, runs, rows] :
       {std::tuple(1, 1, 4), {1, 1, 8}, {1, 4, 1}, {1, 4, 4}, {4, 1, 1}, {4, 1, 2}, {4, 1, 4}})
    layouts.push_back({.run = run, .runs = runs, .rows = rows, .lanes = {32, 4}});
  for (const int rows : {4, 8}) layouts.push_back({.run = 4, .runs = 2, .rows = rows, .lanes = {16, 8}});
  for (const auto& [runs, rows] : {std::pair(1, 4), {1, 8}, {2, 8}})
    layouts.push_back({.run = 4, .runs = runs, .rows = rows, .lanes = {16, 16}, .unroll = 8, .depth = 16});
  for (const int down : {16, 8})
    layouts.push_back({.run = 4, .runs = 2, .rows = 8, .lanes = {16, down}, .unroll = 8, .depth = 8, .prefetch = true});
  layouts.push_back({.run = 4, .rows = 4, .lanes = {8, 8}, .depth = 4});
  return layouts;
}

/// Those that the policy allows, each with a workgroup whose tile fits in the interior.
std::vector<Tiles> fitted_layouts(const Box& interior, const Target& target, bool has_loops) {
  std::vector<Tiles> fitted;
  for (Tiles layout : interior.size(1) == 1 ? layouts_for_a_line() : layouts_for_a_plane()) {
    if (layout.depth > 0 && !(has_loops && target.layouts.shared_tiles)) continue;
    const int wanted = std::min(layout.invocations(), target.limits.max_invocations);
    const auto most = [&](int axis) {
      return static_cast<int>(std::min<std::int64_t>(interior.size(axis) / layout.block(axis), wanted));
    };
    // With no loop to share, a few cells are enough to keep the memory busy.
    if (most(0) == 0 || most(1) == 0 || (!has_loops && layout.cells() > 8)) continue;
    // Lanes that one axis has no room for go to the other.
    layout.lanes[0] = std::min(most(0), std::max(layout.lanes[0], wanted / most(1)));
    layout.lanes[1] = std::min(most(1), wanted / layout.lanes[0]);
    layout.interior = interior;
    if (std::ranges::count(fitted, layout) == 0) fitted.push_back(layout);
  }
  return fitted;
}

/// Cells that the tiles leave out take their share of the plain shader's time.
std::vector<Candidate> rank(const Module& module, const std::vector<Tiles>& layouts, double plain_time) {
  std::vector<Candidate> ranked;
  for (const Tiles& layout : layouts) {
    Module copy = module.clone();
    const std::optional<Tiling> tiling = build_tiling(copy, layout);
    if (!tiling) continue;
    const double covered = static_cast<double>(tiling->box.cells()) / static_cast<double>(region_of(module).cells());
    const double tiled_time = time_of(module.target.machine, tiling->work, tiling->count(), layout.invocations());
    ranked.push_back({layout, plain_time / (plain_time * (1 - covered) + tiled_time)});
  }
  return ranked;
}

}  // namespace

std::vector<Candidate> propose_tiles(Module& module, const Block& cell, const Request& request, double plain_time) {
  const Box interior = find_interior(module, cell);
  module.entry = module.add_function("cell");
  module.entry->body = specialised(module, cell, interior);
  keep_arrays_in_registers(module, *module.entry);  // More indices are known, now that the sizes are.
  // A cell that is repeated must find its input as it was.
  if (can_fail(module)) module.reflection.in_place = false;

  const std::vector<Tiles> layouts = fitted_layouts(interior, module.target, has_loop(module.entry->body));
  if (request.schedule && std::holds_alternative<Tiles>(*request.schedule)) {
    Tiles wanted = std::get<Tiles>(*request.schedule);
    wanted.interior = interior;  // It was chosen for the same sizes, but perhaps for other scalars or another origin.
    if (std::ranges::count(layouts, wanted) != 0) {
      if (auto requested = rank(module, {wanted}, plain_time); !requested.empty()) return requested;
    }
  }
  return rank(module, layouts, plain_time);
}

}  // namespace kernelc::passes
