// Builds each layout that the target's LayoutPolicy allows on a copy of the module, and has the cost model rank them.
#include "passes/mapping/tiles/tiles.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

/// A smaller gain is within the model's error.
constexpr double least_gain = 1.1;
constexpr double least_real_work = 3e7;
constexpr int plain_group = 256;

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

/// Makes the kernel's code end by storing its results.
void add_stores(Module& module, Inlined& kernel) {
  Cell cell{integer(0), integer(0), integer(0)};
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis)
    cell.at(axis) = load(module.thread.at(axis)) - integer(module.call->origin.at(axis));
  Builder code(module, kernel.code);
  std::swap(module.results, kernel.results);
  store_results(code, position_of(module, cell));
  std::swap(module.results, kernel.results);
}

/// One cell's code as it is within a box, with counted loops.
Block specialised(Module& module, Block code, const Box& box) {
  const ThreadsWithin threads(module, box);
  simplify(module, code);
  normalise(module, code);
  simplify(module, code);
  return code;
}

/// Best first. Cells that the tiles leave out take their share of the plain shader's time.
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
  std::ranges::stable_sort(ranked, std::greater{}, &Candidate::gain);
  return ranked;
}

}  // namespace

std::vector<Candidate> propose_tiles(Module& module, Inlined kernel, const Request& request) {
  add_stores(module, kernel);
  const Box region = region_of(module);
  const Box interior = find_interior(module, kernel.code);
  module.entry = module.add_function("cell");
  module.entry->body = specialised(module, kernel.code, interior);
  keep_arrays_in_registers(module, *module.entry);  // More indices are known, now that the sizes are.
  // A cell that is repeated must find its input as it was.
  if (can_fail(module)) module.reflection.in_place = false;

  Work plain = measure(module, specialised(module, kernel.code, region), module.thread[0]);
  // The plain shader knows no sizes, so it has a guard and an address to work out for each read.
  plain.arithmetic += std::min(plain.memory, plain.arithmetic);
  const double plain_time = time_of(module.target.machine, plain, divide_up(region.cells(), plain_group), plain_group);

  const std::vector<Tiles> layouts = fitted_layouts(interior, module.target, has_loop(module.entry->body));
  if (request.schedule && std::holds_alternative<Tiles>(*request.schedule)) {
    Tiles wanted = std::get<Tiles>(*request.schedule);
    wanted.interior = interior;  // It was chosen for the same sizes, but perhaps for other scalars or another origin.
    if (std::ranges::count(layouts, wanted) != 0) {
      if (auto requested = rank(module, {wanted}, plain_time); !requested.empty()) return requested;
    }
  }
  std::vector<Candidate> ranked = rank(module, layouts, plain_time);
  if (ranked.empty()) return decline(module, "no schedule fits this grid");
  if (request.optimise == Optimise::if_faster && ranked.front().gain < least_gain)
    return decline(module, "the cost model expects no gain over one cell for each invocation");
  const double work = (plain.arithmetic + plain.memory) * static_cast<double>(region.cells());
  if (request.optimise == Optimise::always && work < least_real_work) {
    // A grid too small to gain is tuned only to be tested, so it gets the layout that tests the most.
    std::ranges::stable_sort(ranked, std::greater{}, [](const Candidate& candidate) {
      return std::get<Tiles>(candidate.schedule).cells() + std::get<Tiles>(candidate.schedule).depth;
    });
  }
  return ranked;
}

}  // namespace kernelc::passes
