// Builds each layout that the target's LayoutPolicy allows on a copy of the module, and has the cost model rank them.
#include <bit>

#include "passes/mapping/tiles/tiles.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

/// The share of the grid below which blocks of layers keep their guards, and take the border too.
constexpr double least_interior = 0.975;

/// A warp stays in a loop until its last lane leaves, and cells that lie close together tend to leave together. So for
/// such a loop a warp takes a patch of this width, and not a strip. Marching rays, that saves a tenth of the time.
constexpr int patch_width = 8;
constexpr double patch_gain = 1.1;

/// Whether the number of a loop's turns depends on both x and y.
bool diverges_in_plane(const Block& cell) {
  const Dependence dependence(cell);
  return any_stmt(cell, [&](const Stmt& stmt) { return is_loop(stmt) && (dependence.of_control(stmt) & 3) == 3; });
}

std::vector<Tiles> layouts_for_a_line() {
  std::vector<Tiles> layouts;
  for (const auto& [run, runs] : {std::pair(1, 1), {1, 2}, {1, 4}, {1, 8}, {4, 1}, {4, 2}, {4, 4}})
    layouts.push_back({.run = run, .runs = runs, .lanes = {128, 1, 1}, .unroll = 8});
  for (const int runs : {1, 2, 4}) layouts.push_back({.runs = runs, .lanes = {128, 1, 1}, .unroll = 16, .depth = 512});
  layouts.push_back({.lanes = {128, 1, 1}, .unroll = 8, .depth = 128});
  return layouts;
}

std::vector<Tiles> layouts_for_a_plane() {
  std::vector<Tiles> layouts{{.unroll = 8}, {.runs = 4, .rows = 2, .lanes = {64, 2, 1}}};
  for (const auto& [run, runs, rows] :
       {std::tuple(1, 1, 4), {1, 1, 8}, {1, 4, 1}, {1, 4, 4}, {4, 1, 1}, {4, 1, 2}, {4, 1, 4}})
    layouts.push_back({.run = run, .runs = runs, .rows = rows, .lanes = {32, 4, 1}});
  for (const int rows : {4, 8}) layouts.push_back({.run = 4, .runs = 2, .rows = rows, .lanes = {16, 8, 1}});
  layouts.push_back({.run = 4, .rows = 4, .lanes = {16, 16, 1}, .unroll = 8, .depth = 16});
  for (const auto& [runs, rows, down] : {std::tuple(2, 8, 16), {2, 8, 8}, {1, 8, 8}}) {
    layouts.push_back(
        {.run = 4, .runs = runs, .rows = rows, .lanes = {16, down, 1}, .unroll = 8, .depth = 8, .prefetch = true});
  }
  layouts.push_back({.run = 4, .rows = 4, .lanes = {8, 8, 1}, .depth = 4});
  return layouts;
}

/// For loops in which the layers of a grid read the same elements, as the output channels of a convolution do.
std::vector<Tiles> layouts_for_layers() {
  return {{.rows = 8, .layers = 8, .lanes = {32, 4, 1}, .unroll = 1, .depth = 8},
          {.rows = 8, .layers = 8, .lanes = {32, 1, 4}, .unroll = 1, .depth = 8},
          {.rows = 4, .layers = 8, .lanes = {32, 4, 1}, .unroll = 1, .depth = 8},
          {.rows = 4, .layers = 8, .lanes = {32, 1, 4}, .unroll = 1, .depth = 8},
          {.run = 4, .runs = 2, .layers = 8, .lanes = {16, 1, 16}, .unroll = 8, .depth = 8, .prefetch = true},
          {.rows = 4, .layers = 8, .lanes = {32, 1, 4}, .unroll = 1},
          {.rows = 2, .layers = 4, .lanes = {32, 4, 1}},
          {.run = 4, .layers = 4, .lanes = {32, 4, 1}}};
}

/// Whether a loop has a read that moves within a layer, and that the next layer may make too.
bool layers_share_reads(const Block& code) {
  const Block cell = without_quotients(code, 2);
  const Dependence dependence(cell);
  const auto is_shared = [&](const Expr& e) {
    return e.op == Op::load && e.variable->space == AddressSpace::input && dependence.of(e) > 0 && dependence.of(e) < 4;
  };
  const auto is_of_layer = [&](const Expr& e) { return e.op == Op::load && !e.args.empty() && dependence.of(e) == 4; };
  return any_stmt(cell, [&](const Stmt& stmt) {
    return is_loop(stmt) && any_expr(stmt.body, is_shared) && any_expr(stmt.body, is_of_layer);
  });
}

/// Those that the policy allows, each with a workgroup whose tile fits in the interior.
std::vector<Tiles> fitted_layouts(std::vector<Tiles> layouts, const Box& interior, const Target& target,
                                  bool has_loops) {
  std::vector<Tiles> fitted;
  for (Tiles& layout : layouts) {
    if (layout.depth > 0 && !(has_loops && target.layouts.shared_tiles)) continue;
    const int wanted = std::min(layout.invocations(), target.limits.max_invocations);
    const auto most = [&](int axis) {
      return static_cast<int>(std::min<std::int64_t>(interior.size(axis) / layout.block(axis), wanted));
    };
    // With no loop to share, a few cells are enough to keep the memory busy.
    if (!has_loops && layout.cells() > 8 * target.layouts.loopless_scale) continue;
    if (most(0) == 0 || most(1) == 0 || most(2) == 0) continue;
    // Lanes that one axis has no room for go to another.
    auto& [across, down, deep] = layout.lanes;
    const int in_layer = wanted / std::min(deep, most(2));
    across = std::min({most(0), in_layer, std::max(across, in_layer / most(1))});
    down = std::min(most(1), in_layer / across);
    deep = layout.layers == 1 ? 1
                              : static_cast<int>(std::bit_floor<unsigned>(std::min(most(2), wanted / (across * down))));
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
    double tiled_time = time_of(module.target.machine, tiling->work, tiling->count(), layout.invocations());
    if (layout.lanes[0] == patch_width && layout.cells() == 1 && layout.lanes[1] > 1) tiled_time /= patch_gain;
    ranked.push_back({layout, plain_time / (plain_time * (1 - covered) + tiled_time)});
  }
  return ranked;
}

}  // namespace

std::vector<Candidate> propose_tiles(Module& module, const Block& kernel, const Request& request, double plain_time) {
  Block cell = kernel;
  const int row_length = fold_line(module, cell);
  const Box grid = grid_of(module, row_length);
  Box interior = find_interior(module, cell, grid);
  const bool has_layers =
      grid.size(0) >= 4 && interior.size(2) >= 4 && layers_share_reads(specialised(module, cell, interior));
  // Blocks of layers are so much faster than the plain kernel that guards in every tile cost less than a wide border.
  if (has_layers && static_cast<double>(interior.cells()) < least_interior * static_cast<double>(grid.cells()))
    interior = grid;
  module.entry = module.add_function("cell");
  module.entry->body = specialised(module, cell, interior);
  keep_arrays_in_registers(module, *module.entry);  // More indices are known, now that the sizes are.
  // A cell that is repeated must find its input as it was.
  if (can_fail(module)) module.reflection.in_place = false;

  std::vector<Tiles> layouts = has_layers              ? layouts_for_layers()
                               : interior.size(1) == 1 ? layouts_for_a_line()
                                                       : layouts_for_a_plane();
  const bool wants_patches = module.target.machine.warp > patch_width && diverges_in_plane(module.entry->body);
  for (Tiles& layout : layouts) {
    if (wants_patches && layout.cells() == 1 && layout.lanes[1] > 1) layout.lanes = {patch_width, 32, 1};
  }
  layouts = fitted_layouts(std::move(layouts), interior, module.target, has_loop(module.entry->body));
  for (Tiles& layout : layouts) layout.row_length = row_length;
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
