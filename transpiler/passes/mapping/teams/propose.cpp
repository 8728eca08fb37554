// Finds the rows that a kernel's cells fall into, and the layouts of teams that suit them.
#include <bit>
#include <set>

#include "ir/analysis/affine.hpp"
#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

constexpr int group_size = 256;
/// With more, a chunk of each team's turns is too short to be worth its barriers.
constexpr int most_teams = 16;

/// For each value that a loop leaves behind, the axes that it does not depend on.
void add_row_axes(const Block& code, const Dependence& dependence, Axes spanned, std::set<Axes>& found) {
  for (const Stmt& outer : code) {
    if (!is_loop(outer)) {
      for (const Block* arm : {&outer.body, &outer.other}) add_row_axes(*arm, dependence, spanned, found);
      continue;
    }
    for_each_stmt(outer.body, [&](const Stmt& stmt) {
      if (stmt.assigns() && !dependence.is_private_to(stmt.target.variable, outer))
        found.insert(spanned & ~dependence.of(stmt.target.variable));
    });
  }
}

std::set<Axes> row_axes_of_loops(const RowCode& flattened) {
  Axes spanned = 0;
  for (int axis = 0; axis < 3; ++axis) spanned |= flattened.grid.size(axis) > 1 ? 1 << axis : 0;
  std::set<Axes> found;
  add_row_axes(flattened.cell, Dependence(flattened.cell), spanned, found);
  return found;
}

/// How the reads of a row's loops lie in memory.
struct RowReads {
  double longest_loop = 0;
  bool turns_are_adjacent = false;  ///< As in a[y][k].
  bool rows_are_adjacent = false;   ///< As in a[k][x].
};

RowReads reads_of(Module& module, const RowCode& kernel, Axes row_axes) {
  const Box rows = kernel.along(~row_axes);
  int axis = 0;
  while (axis < 2 && rows.size(axis) == 1) ++axis;
  RowReads reads;
  for_each_stmt(kernel.row, [&](const Stmt& loop) {
    if (is_loop(loop)) reads.longest_loop = std::max(reads.longest_loop, loop.max_turns);
    const auto counted = as_counted(loop);
    if (!counted || counted->turns < least_divided_turns) return;
    for_each_expr(loop.body, [&](const Expr& e) {
      if (e.op != Op::load || e.variable->space != AddressSpace::input) return;
      const Affine address = address_of(module, e).value_or(Affine{});
      const std::int64_t by_turn = std::abs(address.factor_of(counted->counter));
      const std::int64_t by_row = std::abs(address.factor_of(module.thread.at(axis)));
      if (by_turn != 0 && by_row != 0) (by_turn < by_row ? reads.turns_are_adjacent : reads.rows_are_adjacent) = true;
    });
  });
  return reads;
}

/// The largest power of two up to `wanted`, within these bounds.
int power_within(double wanted, int least, int most) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp<double>(wanted, least, most))));
}

/// Two layouts with several lanes to a team. The cost model cannot tell such layouts apart, so these rules and their
/// numbers come from timing many on a GPU.
std::vector<Teams> shared_layouts(const Target& target, double rows, double cells, const RowReads& reads) {
  const double processors = target.machine.processors;
  const int size = std::min(group_size, target.limits.max_invocations);
  // Each processor should get a workgroup.
  int teams = power_within(rows / processors, 1, most_teams);
  // Few rows need all the lanes that can have a quad. Many do better with fewer lanes, which stay busy.
  const double turns_for_a_lane = rows < 8 * processors ? 4 : 16;
  const int lanes = power_within(std::max(reads.longest_loop, cells) / turns_for_a_lane, 2, size / teams);
  // Small teams would otherwise make small workgroups.
  if (rows >= size * processors) teams = std::max(teams, size / 2 / lanes);
  std::vector<Teams> layouts{{.teams = teams, .lanes = lanes}, {.teams = 2 * teams, .lanes = lanes / 2}};
  for (Teams& layout : layouts) {
    layout.interleaved = reads.rows_are_adjacent && !reads.turns_are_adjacent && layout.teams > 1;
    // Lanes that read vectors have enough in flight with fewer turns, which spares registers.
    if (layout.lanes >= 16 && layout.teams > 1 && !layout.interleaved) layout.turns = 8;
  }
  return layouts;
}

/// Where there are too few rows to fill the device, several teams each do a row's work, and a part of its cells.
int parts_of_row(const Target& target, double rows, double cells, const Teams& layout) {
  const Machine& machine = target.machine;
  const double to_fill_device = std::max(2 * machine.processors, machine.least_groups) * layout.teams / rows;
  const double with_work_for_all = cells / layout.lanes / layout.turns;
  // A lane's cells may take a sixteenth of a driver's budget of turns.
  const int budget = target.quirks.loop_budget;
  const double within_budget = budget != 0 ? std::ceil(16 * cells / layout.lanes / budget) : 1;
  return static_cast<int>(std::max(within_budget, std::min(to_fill_device, with_work_for_all)));
}

/// Best first.
std::vector<Teams> team_layouts(Module& module, const RowCode& kernel, Axes row_axes) {
  const Target& target = module.target;
  const RowReads reads = reads_of(module, kernel, row_axes);
  const auto cells = static_cast<double>(kernel.along(row_axes).cells());
  const auto rows = static_cast<double>(kernel.along(~row_axes).cells());
  const bool fills_device = rows >= target.machine.processors * target.machine.resident_lanes / 4;
  const bool may_divide = target.layouts.shared_tiles && reads.longest_loop >= least_divided_turns;
  if (cells == 1 && (!may_divide || (fills_device && !reads.turns_are_adjacent))) return {};

  // Where rows lie side by side along x, a lane for each already reads neighbouring elements.
  std::vector<Teams> layouts{{.teams = 4 * static_cast<int>(target.machine.warp), .turns = 8}};
  if (may_divide || (target.layouts.shared_tiles && (row_axes & 1) != 0))
    layouts = shared_layouts(target, rows, cells, reads);
  for (Teams& layout : layouts) {
    layout.row_axes = row_axes;
    layout.parts = parts_of_row(target, rows, cells, layout);
    // llvmpipe would also run the lanes that pad a smaller workgroup to a whole vector.
    layout.teams = std::max(layout.teams, 16 / layout.lanes);
  }
  return layouts;
}

/// Only the first warp runs the recurrences, but each of their steps must wait for the one before.
double time_of_teams(const Machine& machine, const TeamCode& built, const Teams& layout) {
  constexpr double step_latency = 3;
  const double idle = 1 - std::min(1.0, machine.warp / layout.invocations());
  Work work = built.work;
  work.arithmetic -= built.folding.arithmetic * idle;
  work.memory -= built.folding.memory * idle;
  work.waits += built.folding.arithmetic * step_latency / std::max(machine.latency, 1.0);
  return time_of(machine, work, built.groups, layout.invocations());
}

}  // namespace

std::vector<Candidate> propose_teams(Module& module, double plain_time) {
  if (!any_stmt(functions_from(module.kernel), is_loop)) return {};
  Module trial = module.clone();
  const RowCode flattened = flattened_kernel(trial);
  trial.entry = trial.add_function("cell");
  trial.entry->body = flattened.cell;

  std::vector<Candidate> candidates;
  for (const Axes row_axes : row_axes_of_loops(flattened)) {
    const std::optional<RowCode> kernel = hoist_row_work(trial, flattened, row_axes);
    if (!kernel) continue;
    double gain = infinity;  // It never rises, so that the layouts keep their order.
    for (Teams layout : team_layouts(trial, *kernel, row_axes)) {
      if (can_fail(trial)) {
        module.report(Severity::remark, module.span,
                      "no teams: a check may fail, and a team could not say for which of its threads");
        return {};
      }
      trial.diagnostics.clear();
      std::optional<TeamCode> built = build_teams(trial, *kernel, layout);
      while (!built && layout.turns > 4) {  // Many terms may need too much shared memory.
        layout.turns /= 2;
        built = build_teams(trial, *kernel, layout);
      }
      if (!built) continue;
      if (row_axes == 0 && built->folding.arithmetic == 0) {
        // A team has nothing to do for a single cell but divide its loops. The remarks say why it could not.
        std::ranges::move(trial.diagnostics, std::back_inserter(module.diagnostics));
        break;
      }
      gain = std::min(gain, plain_time / time_of_teams(module.target.machine, *built, layout));
      candidates.push_back({layout, gain});
    }
  }
  return candidates;
}

}  // namespace kernelc::passes
