#include "passes/mapping/tiles/tiling.hpp"

#include <unordered_map>

#include "ir/walk.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/cells.hpp"
#include "passes/mapping/normalise_loops.hpp"
#include "passes/mapping/tiles/coarsen.hpp"
#include "passes/mapping/tiles/if_convert.hpp"
#include "passes/mapping/tiles/interior.hpp"
#include "passes/mapping/tiles/vectorise.hpp"
#include "passes/mapping/unroll.hpp"
#include "passes/meaning/small_arrays.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

/// Operations that a loop may be unrolled to, over all the block's cells. A driver's compile time grows faster.
int unroll_budget(const Target& target) { return target.machine.is_cpu ? 500 : 2200; }
/// Operations that one cell's code, times the block's cells, may have before any unrolling.
int code_budget(const Target& target) { return target.machine.is_cpu ? 500 : 3000; }
/// The most that a block's finished code may have, as Work::size.
double largest_code(const Target& target) { return target.machine.is_cpu ? 800 : 8000; }

std::int64_t divide_up(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }

/// The part of the interior that whole tiles can cover.
Box covered(const Module& module, Box box, const Layout& layout) {
  const Extent& region = module.call->extent;
  if (layout.run == 4 && (region[0] % 4 == 0 || box.cells() == box.size(0))) {
    box.begin[0] = divide_up(box.begin[0], 4) * 4;
    box.end[0] = box.end[0] / 4 * 4;
  }
  // Two tiles may write a cell twice, but not if that cell is also read.
  for (int axis = 0; axis < 2 && module.reflection.in_place; ++axis)
    box.end.at(axis) -= box.size(axis) % layout.tile(axis);
  return box;
}

/// tidy() can turn an array into a table, which the code of the other layouts must not see.
Block with_own_arrays(Module& module, Block code) {
  std::unordered_map<const Variable*, Variable*> copies;
  for_each_mention(code, [&](Expr& e) {
    if (e.variable->storage != Storage::local || e.variable->rank() == 0) return;
    Variable*& copy = copies[e.variable];
    if (copy == nullptr) copy = module.copy_variable(*e.variable);
    e.variable = copy;
  });
  return code;
}

/// Each cell of a block has its own local arrays, and so has the plain kernel that runs the border.
bool has_room_for_arrays(const Target& target, const Block& cell, int cells) {
  Function function{.body = cell};
  return target.quirks.local_array_slots == 0 ||
         total_elements(local_arrays({&function})) * (cells + 1) <= target.quirks.local_array_slots;
}

void tidy(Module& module, Block& code) {
  normalise(module, code);
  simplify(module, code);
  Function function{.body = std::move(code)};
  split_small_arrays(module, function);
  code = std::move(function.body);
  remove_blocks(module, code);
}

int loop_count(const Block& code) {
  int count = 0;
  for_each_stmt(code, [&](const Stmt& stmt) { count += stmt.kind == Stmt::Kind::loop ? 1 : 0; });
  return count;
}

int count_loops_with_breaks(const Block& code) {
  int count = 0;
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::loop && has_own_jump(stmt.body, Stmt::Kind::break_)) ++count;
  });
  return count;
}

struct Placement {
  Position position;
  std::array<Expr, 3> first;  ///< The thread coordinates of the block's first cell.
  Variable* lane = nullptr;
};

Placement place(Builder& code, const Tiling& tiling) {
  Module& module = code.module;
  const Layout& layout = tiling.layout;
  const Box& box = tiling.box;
  const auto named = [&](const char* name, Expr value) {
    return value.is_constant() ? value : code.var(name, std::move(value));
  };
  Placement placement{.position = {.local = code.var("local", local_index(module))}};
  Expr& local = placement.position.local;
  local.fact = local_index(module).fact;
  const std::array lanes{code.var("laneX", layout.lanes[1] == 1 ? local : local % layout.lanes[0]),
                         layout.lanes[1] == 1 ? integer(0) : code.var("laneY", local / layout.lanes[0])};
  placement.lane = lanes[0].variable;
  const Cell tile = cell_at(code, load(tiling.number),
                            {integer(tiling.tiles[0]), integer(tiling.tiles[1]), integer(tiling.tiles[2])});
  for (int axis = 0; axis < 2; ++axis) {
    // Counting in fours, where it can, lets vectorise_accesses() see that addresses are aligned.
    const int size = layout.tile(axis);
    const int unit = axis == 0 && size % 4 == 0 && box.size(0) % 4 == 0 ? 4 : 1;
    Expr start = tile.at(axis) * integer(size / unit);
    if (box.size(axis) % size != 0) start = minimum(std::move(start), integer((box.size(axis) - size) / unit));
    placement.position.tile.at(axis) = named(axis == 0 ? "tileX" : "tileY", std::move(start)) * unit +
                                       integer(module.call->origin.at(axis) + box.begin.at(axis));
    placement.first.at(axis) =
        placement.position.tile.at(axis) + lanes.at(axis) * (axis == 0 ? layout.run : layout.rows);
  }
  placement.first[2] = named("tileZ", tile[2]) + integer(module.call->origin[2] + box.begin[2]);
  // A loop that the driver cuts short is reported with a thread.
  for (int axis = 0; axis < module.reflection.grid_rank && module.target.quirks.loop_budget != 0; ++axis)
    code.set(load(module.thread.at(axis)), placement.first.at(axis));
  return placement;
}

/// The cells of the region that are outside the box, as up to six boxes.
std::vector<Box> slabs_around(const Box& box, const Extent& region) {
  std::vector<Box> slabs;
  Box rest{.end = region};
  for (int axis = 2; axis >= 0; --axis) {
    Box before = rest;
    Box after = rest;
    before.end.at(axis) = rest.begin.at(axis) = box.begin.at(axis);
    after.begin.at(axis) = rest.end.at(axis) = box.end.at(axis);
    for (const Box& slab : {before, after}) {
      if (slab.cells() > 0) slabs.push_back(slab);
    }
  }
  return slabs;
}

void run_border_cell(Builder& code, const std::vector<Box>& slabs, const Expr& number) {
  const Cell cell{code.var("x", integer(0)), code.var("y", integer(0)), code.var("z", integer(0))};
  std::int64_t first = 0;
  for (const Box& slab : slabs) {
    code.when(first == 0 ? boolean(true) : number >= integer(first), [&] {
      const Cell within = cell_at(code, code.let("within", number - integer(first)),
                                  {integer(slab.size(0)), integer(slab.size(1)), integer(slab.size(2))});
      for (int axis = 0; axis < 3; ++axis) code.set(cell.at(axis), within.at(axis) + integer(slab.begin.at(axis)));
    });
    first += slab.cells();
  }
  code.when(number < integer(first), [&] {
    run_cell(code, cell);
    store_results(code, position_of(code.module, cell));
  });
}

}  // namespace

std::optional<Tiling> build_tiling(Module& module, const Block& cell, const Box& interior, const Layout& layout) {
  Tiling tiling{
      .layout = layout, .box = covered(module, interior, layout), .number = module.add_variable("tile", Type::i32)};
  if (tiling.box.size(0) < layout.tile(0) || tiling.box.size(1) < layout.tile(1)) return std::nullopt;

  tiling.tiles = {divide_up(tiling.box.size(0), layout.tile(0)), divide_up(tiling.box.size(1), layout.tile(1)),
                  tiling.box.size(2)};
  if (layout.cells() > 1 && operations(cell) * layout.cells() > code_budget(module.target)) return std::nullopt;
  if (layout.cells() > 1 && !has_room_for_arrays(module.target, cell, layout.cells())) return std::nullopt;
  module.reflection.workgroup = {layout.invocations(), 1, 1};
  Builder code(module, tiling.code);
  const Placement placement = place(code, tiling);
  tiling.first = placement.first;

  const ThreadsWithin threads(module, interior);
  const int budget = unroll_budget(module.target) / layout.cells();
  Block body = with_own_arrays(module, cell);
  unroll_short_loops(module, body, budget);
  tidy(module, body);
  if (layout.cells() > 1 || layout.depth > 0) {
    speculate(module, body, layout.depth > 0);
    tidy(module, body);
  }
  tiling.staged = stage_reads(module, body, layout, placement.position);
  if (layout.depth > 0 && tiling.staged.reads.empty()) return std::nullopt;
  // Facts stay as they are from here on: they hold for each cell, and the analysis knows nothing of lanes and tiles.
  unroll_long_loops(module, body, layout.unroll, budget);
  remove_blocks(module, body);
  normalise(module, body);
  Function function{.body = std::move(body)};
  remove_dead_code(function);

  body = run_in_step(module, function.body, layout, placement.first);
  // Cells that run a loop one after another would share the driver's budget of turns.
  if (module.target.quirks.loop_budget != 0 && loop_count(body) > loop_count(function.body)) return std::nullopt;
  // Cells that each break out of a loop of their own share little, and a row of such loops can crash NVIDIA's compiler.
  if (count_loops_with_breaks(body) > count_loops_with_breaks(function.body)) return std::nullopt;
  vectorise_accesses(module, body, tiling.staged);
  code.add(std::move(body));
  tiling.work = measure(module, tiling.code, placement.lane);
  if (layout.cells() > 1 && tiling.work.size > largest_code(module.target)) return std::nullopt;
  return tiling;
}

void repeat_failed_cells(Module& module, Tiling& tiling) {
  (module.fault_mode = module.add_variable("faultMode", Type::i32))->is_mutable = true;
  const Expr mode = load(module.fault_mode);
  tiling.code.insert(tiling.code.begin(), assignment(mode, mode_constant(FaultMode::note)));
  const Layout& layout = tiling.layout;
  Builder code(module, tiling.code);
  const Expr has_failed = code.let("hasFailed", equal(mode, mode_constant(FaultMode::noted)));
  code.set(mode, mode_constant(FaultMode::report));
  code.when(has_failed, [&] {
    code.count("repeated", integer(0), integer(layout.cells()), 1, [&](const Expr& i) {
      const Expr column = code.let("column", i % layout.block(0));
      const Cell offset{column / layout.run * (layout.run * layout.lanes[0]) + column % layout.run, i / layout.block(0),
                        integer(0)};
      for (int axis = 0; axis < module.reflection.grid_rank; ++axis)
        code.set(load(module.thread.at(axis)), tiling.first.at(axis) + offset.at(axis));
      code.evaluate(call(module.kernel, {}));
    });
  });
}

void write_tiled_main(Module& module, Tiling tiling) {
  // In a workgroup that ends within a vector, llvmpipe runs the spare lanes too, and they could spend the loop budget.
  constexpr int widest_vector = 16;
  const int used = tiling.layout.invocations();
  const int size =
      module.target.quirks.runs_padding_lanes ? static_cast<int>(divide_up(used, widest_vector)) * widest_vector : used;
  const Box region = region_of(module);
  const std::int64_t border_groups = divide_up(region.cells() - tiling.box.cells(), size);
  module.reflection.fixed_groups = border_groups + tiling.tile_count();
  Builder code(module, start_main(module, {size, 1, 1}));
  if (module.fault_mode != nullptr) code.set(load(module.fault_mode), mode_constant(FaultMode::report));
  const Expr group = code.let("group", group_number(module));
  code.when(
      border_groups > 0 ? group < integer(border_groups) : boolean(false),
      [&] {
        run_border_cell(code, slabs_around(tiling.box, region.end),
                        code.let("number", group * size + local_index(module)));
      },
      [&] {
        code.give_if(size > used ? local_index(module) >= used : boolean(false));
        code.set(load(tiling.number), group - integer(border_groups));
        code.add(std::move(tiling.code));
      });
  remove_dead_code(*module.entry);
}

}  // namespace kernelc::passes::schedule
