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
std::set<Axes> row_axes_of_loops(const Module& module, const Block& code) {
  Axes spanned = 0;
  for (int axis = 0; axis < 3; ++axis) spanned |= module.call->extent.at(axis) > 1 ? 1 << axis : 0;
  const Dependence dependence(code);
  std::set<Axes> found;
  for (const Stmt& loop : code) {
    if (!is_loop(loop)) continue;
    for_each_stmt(loop.body, [&](const Stmt& stmt) {
      if (stmt.assigns() && !dependence.is_private_to(stmt.target.variable, loop))
        found.insert(spanned & ~dependence.of(stmt.target.variable));
    });
  }
  return found;
}

/// How the reads of a row's loops lie in memory.
struct RowReads {
  double longest_loop = 0;
  bool turns_are_adjacent = false;  ///< As in a[y][k].
  bool rows_are_adjacent = false;   ///< As in a[k][x].
};

RowReads reads_of(Module& module, const Block& row, Axes row_axes) {
  const Extent rows = row_extent(module, all_axes & ~row_axes);
  int axis = 0;
  while (axis < 2 && rows.at(axis) == 1) ++axis;
  RowReads reads;
  for_each_stmt(row, [&](const Stmt& loop) {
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

/// Best first. The cost model cannot tell these layouts apart, so they follow rules that were found by timing.
std::vector<Teams> team_layouts(const Module& module, Axes row_axes, const RowReads& reads) {
  const Target& target = module.target;
  const Machine& machine = target.machine;
  const auto cells = static_cast<double>(Box{.end = row_extent(module, row_axes)}.cells());
  const double rows = static_cast<double>(region_of(module).cells()) / cells;
  const bool fills_device = rows >= machine.processors * machine.resident_lanes / 4;
  const bool may_divide = target.layouts.shared_tiles && reads.longest_loop >= least_divided_turns;
  if (cells == 1 && (!may_divide || (fills_device && !reads.turns_are_adjacent))) return {};

  std::vector<Teams> layouts;
  // Where rows lie side by side along x, a lane for each already reads neighbouring elements.
  if (may_divide || (target.layouts.shared_tiles && (row_axes & 1) != 0)) {
    // Each processor should get a workgroup, and each lane a few quads of turns.
    const int size = std::min(group_size, target.limits.max_invocations);
    const int teams = power_within(rows / machine.processors, 1, most_teams);
    const double each = rows < 8 * machine.processors ? 4 : 16;
    const int lanes = power_within(std::max(reads.longest_loop, cells) / each, 2, size / teams);
    const int filling = rows >= size * machine.processors ? std::max(teams, size / 2 / lanes) : teams;
    layouts = {{.teams = filling, .lanes = lanes}, {.teams = 2 * filling, .lanes = lanes / 2}};
    for (Teams& layout : layouts) {
      layout.interleaved = reads.rows_are_adjacent && !reads.turns_are_adjacent && layout.teams > 1;
      layout.turns = layout.lanes >= 16 && layout.teams > 1 && !layout.interleaved ? 8 : 16;
    }
  } else {
    layouts.push_back({.teams = 4 * static_cast<int>(machine.warp), .lanes = 1, .turns = 8});
  }
  for (Teams& layout : layouts) {
    layout.row_axes = row_axes;
    // Where there are too few rows to fill the device, several teams each do a row's work, and a part of its cells.
    const double wanted = std::max(2 * machine.processors, machine.least_groups) * layout.teams / rows;
    // A driver with a budget of turns gives each lane few enough cells to stay well within it.
    const double needed = target.quirks.loop_budget != 0 ? 16 * cells / layout.lanes / target.quirks.loop_budget : 1;
    const double useful = cells / layout.lanes / layout.turns;
    layout.parts = static_cast<int>(std::max({1.0, std::ceil(needed), std::min(wanted, useful)}));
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
  trial.entry = trial.add_function("cell");
  const Block& code = trial.entry->body = flattened_kernel(trial);

  std::vector<Candidate> candidates;
  for (const Axes row_axes : row_axes_of_loops(trial, code)) {
    const std::optional<RowCode> kernel = hoist_row_work(trial, code, row_axes);
    if (!kernel || !has_loop(kernel->row)) continue;
    double most_gain = infinity;
    for (const Teams& layout : team_layouts(trial, row_axes, reads_of(trial, kernel->row, row_axes))) {
      if (can_fail(trial)) {
        module.report(Severity::remark, module.span,
                      "no teams: a check may fail, and a team could not say for which of its threads");
        return {};
      }
      trial.diagnostics.clear();
      const std::optional<TeamCode> built = build_teams(trial, *kernel, layout);
      if (!built) continue;
      if (row_axes == 0 && built->folding.arithmetic == 0) {
        // A team has nothing to do for a single cell but divide its loops. The remarks say why it could not.
        std::ranges::move(trial.diagnostics, std::back_inserter(module.diagnostics));
        break;
      }
      most_gain = std::min(most_gain, plain_time / time_of_teams(module.target.machine, *built, layout));
      candidates.push_back({layout, most_gain});
    }
  }
  return candidates;
}

}  // namespace kernelc::passes
