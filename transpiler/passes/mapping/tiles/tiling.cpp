// Builds the code of one tile from the code of one cell, which is the module's entry, and writes the `main` around it.
// The first workgroups take the cells around the tiles, one each, through the plain kernel.
#include "passes/cleanup/cleanup.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/ranged_loops.hpp"
#include "passes/mapping/tiles/tiles.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

int code_scale(const Module& module) { return has_loop(module.entry->body) ? 1 : module.target.layouts.loopless_scale; }

/// Memory is slow to walk down a column whose rows are a large power of two apart. On such a grid the tiles take in the
/// border's columns, and the few blocks that reach them run their cells through the plain kernel.
bool takes_edge_columns(const Module& module, const Tiles& layout) {
  const std::int64_t width = grid_of(module, layout.row_length).size(0);
  const bool is_light = layout.depth == 0 && layout.cells() <= 8 &&
                        (module.target.quirks.loop_budget == 0 || !has_loop(module.entry->body));
  return is_light && layout.interior.size(0) < width && layout.interior.size(1) > 1 && width % 512 == 0 &&
         width >= std::int64_t{1024} * layout.block(0);
}

/// The cells that whole tiles can cover.
Box covered(const Module& module, const Tiles& layout) {
  Box box = layout.interior;
  const Extent region = grid_of(module, layout.row_length).end;
  if (takes_edge_columns(module, layout)) {
    box.begin[0] = 0;
    box.end[0] = region[0];
  }
  if (layout.run == 4 && (region[0] % 4 == 0 || box.cells() == box.size(0))) {
    box.begin[0] = round_up(box.begin[0], 4);
    box.end[0] = box.end[0] / 4 * 4;
  }
  // Two tiles may write a cell twice, but not if that cell is also read.
  for (int axis = 0; axis < 3 && module.reflection.in_place; ++axis)
    box.end.at(axis) -= box.size(axis) % layout.tile(axis);
  return box;
}

/// Each cell of a block has its own code and local arrays, and so has the plain kernel that runs the border.
bool has_room_for_block(const Module& module, const Tiles& layout) {
  const Target::Quirks& quirks = module.target.quirks;
  const int elements = total_elements(local_arrays({module.entry}));
  return block_operations(module.entry->body, layout) <= module.target.layouts.code_budget * code_scale(module) &&
         (quirks.local_array_slots == 0 || elements * (layout.cells() + 1) <= quirks.local_array_slots) &&
         (quirks.max_private_array == 0 || elements <= quirks.max_private_array);
}

bool has_local_array(const Block& code) {
  return any_expr(code, [](const Expr& e) { return e.op == Op::load && !e.args.empty() && e.variable->is_private(); });
}

void tidy(Module& module, Function& cell) {
  normalise(module, cell.body);
  simplify(module, cell.body);
  split_small_arrays(module, cell);
  remove_blocks(module, cell.body);
}

/// Whether coarsening gave cells their own copies of a loop, where a driver cannot bear that. Copies share Mesa's
/// budget of turns, and a row of loops with breaks can crash NVIDIA's compiler.
bool copied_a_fragile_loop(const Target& target, const Block& cell, const Block& block) {
  const auto fragile_loops = [&](const Block& code) {
    int count = 0;
    for_each_stmt(code, [&](const Stmt& stmt) {
      if (is_loop(stmt) && (target.quirks.loop_budget != 0 || has_own_jump(stmt.body, Stmt::Kind::break_))) ++count;
    });
    return count;
  };
  return fragile_loops(block) > fragile_loops(cell);
}

/// In a workgroup that ends within a vector, llvmpipe runs the spare lanes too, and they could spend the loop budget.
/// So the size is rounded up, and the spare lanes return at once. Where there are barriers they repeat the last lane's
/// work instead, since llvmpipe ends a workgroup as soon as one whole vector has ended.
int workgroup_size(const Target& target, const Tiles& layout) {
  constexpr int widest_vector = 16;
  return round_up(layout.invocations(), target.quirks.runs_padding_lanes ? widest_vector : 1);
}

bool repeats_last_lane(const Target& target, const Tiles& layout) {
  return layout.depth > 0 && workgroup_size(target, layout) > layout.invocations();
}

/// An invocation's place in the workgroup, along each axis.
Cell lanes_of(Builder& code, const Tiles& layout, const Expr& local) {
  Cell lanes = cell_at(code, local, {integer(layout.lanes[0]), integer(layout.lanes[1]), integer(layout.lanes[2])});
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 0 || layout.lanes.at(axis) > 1)
      lanes.at(axis) = code.var(std::array{"laneX", "laneY", "laneZ"}.at(axis), lanes.at(axis));
  }
  return lanes;
}

void set_thread(Builder& code, const Tiles& layout, const Cell& cell) {
  const Cell thread = unfolded(layout, cell);
  for (int axis = 0; axis < code.module.reflection.grid_rank; ++axis)
    code.set(load(code.module.thread.at(axis)), thread.at(axis));
}

/// Sets Tiling::start, Tiling::first and Tiling::is_inside.
Position place(Module& module, const Tiles& layout, Tiling& tiling) {
  Builder code(module, tiling.start);
  const Box& box = tiling.box;
  const auto named = [&](const char* name, Expr value) {
    return value.is_constant() ? value : code.var(name, std::move(value));
  };
  const int last = layout.invocations() - 1;
  const Expr index =
      repeats_last_lane(module.target, layout) ? minimum(local_index(module), last) : local_index(module);
  const Expr local = with_fact(code.var("local", index), Fact::whole(0, last));
  const Cell lanes = lanes_of(code, layout, local);
  Position position{.local = local, .lane = lanes[0].variable};
  const Cell tile = cell_at(code, load(tiling.number),
                            {integer(tiling.tiles[0]), integer(tiling.tiles[1]), integer(tiling.tiles[2])});
  for (int axis = 0; axis < 3; ++axis) {
    // Counting in fours, where it can, lets vectorise_accesses() see that addresses are aligned.
    const int size = layout.tile(axis);
    const int unit = size % 4 == 0 && box.size(axis) % 4 == 0 ? 4 : 1;
    Expr start = tile.at(axis) * integer(size / unit);
    if (box.size(axis) % size != 0) start = minimum(std::move(start), integer((box.size(axis) - size) / unit));
    position.corner.at(axis) = named(std::array{"tileX", "tileY", "tileZ"}.at(axis), std::move(start)) * unit +
                               integer(module.call->origin.at(axis) + box.begin.at(axis));
    tiling.first.at(axis) = position.corner.at(axis) + lanes.at(axis) * (axis == 0 ? layout.run : layout.block(axis));
  }
  const Expr column = tiling.first[0] - integer(module.call->origin[0]);
  const Expr last_column = column + offset_in_block(layout, 0, integer(layout.block(0) - 1));
  tiling.is_inside = box.size(0) > layout.interior.size(0)
                         ? column >= integer(layout.interior.begin[0]) && last_column < integer(layout.interior.end[0])
                         : boolean(true);
  // A loop that the driver cuts short is reported with a thread.
  if (module.target.quirks.loop_budget != 0) set_thread(code, layout, tiling.first);
  return position;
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

void run_plain_cell(Builder& code, const Cell& cell) {
  run_cell(code, cell);
  store_results(code, position_of(code.module, cell));
}

void run_border_cell(Builder& code, const Tiles& layout, const std::vector<Box>& slabs, const Expr& number) {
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
  code.when(number < integer(first), [&] { run_plain_cell(code, unfolded(layout, cell)); });
}

/// Adds a loop over the thread coordinates of the block's cells.
void for_each_cell(Builder& code, const Tiles& layout, const Tiling& tiling, const std::function<void(Cell)>& visit) {
  code.count("inBlock", integer(0), integer(layout.cells()), 1, [&](const Expr& i) {
    Cell cell = cell_at(code, i, {integer(layout.block(0)), integer(layout.rows), integer(layout.layers)});
    for (int axis = 0; axis < 3; ++axis)
      cell.at(axis) = tiling.first.at(axis) + offset_in_block(layout, axis, cell.at(axis));
    visit(std::move(cell));
  });
}

/// Has the block only note a fault, and then repeat its cells through the plain kernel, which names the thread.
void repeat_failed_cells(Module& module, const Tiles& layout, Tiling& tiling) {
  module.fault_mode = module.add_mutable("faultMode", Type::i32);
  const Expr mode = load(module.fault_mode);
  prepend(tiling.code, assignment(mode, mode_constant(FaultMode::note)));
  Builder code(module, tiling.code);
  const Expr has_failed = code.let("hasFailed", equal(mode, mode_constant(FaultMode::noted)));
  code.set(mode, mode_constant(FaultMode::report));
  code.when(has_failed, [&] {
    for_each_cell(code, layout, tiling, [&](const Cell& cell) {
      set_thread(code, layout, cell);
      code.evaluate(call(module.kernel, {}));
    });
  });
}

}  // namespace

bool can_fail(const Module& module) {
  const Block& cell = module.entry->body;
  return has_stmt(cell, Stmt::Kind::fault) || any_expr(cell, builtins::may_pass_two_words) ||
         (module.signature.bounds == Bounds::error && any_expr(cell, is_guarded_read));
}

std::optional<Tiling> build_tiling(Module& module, const Tiles& layout) {
  const int scale = code_scale(module);  // Before any loop is unrolled.
  const Box box = covered(module, layout);
  Tiling tiling{.box = box};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.size(axis) < layout.tile(axis)) return std::nullopt;
    tiling.tiles.at(axis) = divide_up(box.size(axis), layout.tile(axis));
  }
  if (layout.cells() > 1 && !has_room_for_block(module, layout)) return std::nullopt;
  if (module.reflection.in_place && repeats_last_lane(module.target, layout)) return std::nullopt;
  module.reflection.workgroup = {workgroup_size(module.target, layout), 1, 1};
  tiling.number = module.add_variable("tile", Type::i32);
  const Position position = place(module, layout, tiling);

  const ThreadsWithin threads(module, layout.interior);
  Block& cell = module.entry->body;
  const auto for_one_cell = [&](int total) { return total * operations(cell) / block_operations(cell, layout); };
  const LayoutPolicy& policy = module.target.layouts;
  // Code takes the longest to compile where it keeps the most values alive.
  const int budget = for_one_cell(layout.cells() > 32 ? policy.long_loop_budget : policy.unroll_budget);
  unroll_short_loops(module, cell, budget);
  unroll_fixed_rows(module, cell, layout, budget);
  tidy(module, *module.entry);
  if (hoist_reads(module, cell, layout)) tidy(module, *module.entry);
  if (jam_scans(module, cell, layout, budget)) tidy(module, *module.entry);
  if (layout.cells() > 1 || layout.depth > 0) {
    if_convert(module, cell, layout.depth > 0);
    tidy(module, *module.entry);
  }
  // Facts stay as they are from here on: they hold for each cell, and the analysis knows nothing of lanes and tiles.
  Builder start(module, tiling.start);
  share_quotients(start, cell, layout, box, position.corner);
  read_integers_as_floats(cell);
  const TileStorage shared = share_tiles(module, cell, layout, position);
  if (layout.depth > 0 && shared.empty()) return std::nullopt;
  unroll_long_loops(module, cell, layout.unroll, for_one_cell(policy.long_loop_budget));
  remove_blocks(module, cell);
  normalise(module, cell);
  remove_dead_code(*module.entry);

  Block block = coarsen(module, cell, layout, tiling.first);
  if (copied_a_fragile_loop(module.target, cell, block)) return std::nullopt;
  vectorise_accesses(module, block, shared);
  tiling.code = std::move(block);
  tiling.work = measure(module, tiling.code, position.lane);
  tiling.work.arithmetic += measure(module, tiling.start, position.lane).arithmetic;
  // Each cell has its own copy of an array in memory, and the copies crowd each other out of the cache.
  if (has_local_array(cell)) tiling.work.memory *= layout.cells();
  if (layout.cells() > 1 && tiling.work.size > module.target.layouts.largest_code * scale) return std::nullopt;
  return tiling;
}

void write_main(Module& module, const Tiles& layout) {
  explain(module, layout);
  const bool repeats_cells = can_fail(module);
  Tiling tiling = build_tiling(module, layout).value();
  narrow_ranged_loops(module, tiling.code);
  unroll_ranged_loops(module, tiling.code, module.target.layouts.unroll_budget / layout.cells());
  if (repeats_cells) repeat_failed_cells(module, layout, tiling);

  const int size = workgroup_size(module.target, layout);
  const Box region = grid_of(module, layout.row_length);
  const std::int64_t border_groups = divide_up(region.cells() - tiling.box.cells(), size);
  module.reflection.fixed_groups = border_groups + tiling.count();
  Builder code(module, start_main(module, {size, 1, 1}));
  if (repeats_cells) code.set(load(module.fault_mode), mode_constant(FaultMode::report));
  const Expr group = code.let("group", group_number(module));
  code.when(
      border_groups > 0 ? group < integer(border_groups) : boolean(false),
      [&] {
        run_border_cell(code, layout, slabs_around(tiling.box, region.end),
                        code.let("number", group * size + local_index(module)));
      },
      [&] {
        if (size > layout.invocations() && layout.depth == 0) code.give_if(local_index(module) >= layout.invocations());
        code.set(load(tiling.number), group - integer(border_groups));
        code.add(std::move(tiling.start));
        code.when(
            tiling.is_inside, [&] { code.add(std::move(tiling.code)); },
            [&] {
              for_each_cell(code, layout, tiling, [&](Cell thread) {
                for (int axis = 0; axis < 3; ++axis)
                  thread.at(axis) = thread.at(axis) - integer(module.call->origin.at(axis));
                run_plain_cell(code, unfolded(layout, thread));
              });
            });
      });
  remove_dead_code(*module.entry);
}

}  // namespace kernelc::passes
