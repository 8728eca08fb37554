// Builds a team's code from a row's, and writes the `main` around it. A team first runs the row's code, and then its
// lanes take the row's cells in turn.
//
// Teams and lanes that are left over at the end repeat the last row or the last cells, so that all reach each barrier.
#include "passes/mapping/teams/teams.hpp"

#include "passes/cleanup/cleanup.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

Cell as_cell(const Extent& extent) { return {integer(extent[0]), integer(extent[1]), integer(extent[2])}; }

/// Dependence gives a variable one answer for its whole life. In `s = a[y][x] / s`, the new value gets a new variable,
/// so that the old one can still belong to the row.
void rename_reassigned(Module& module, Block& code) {
  std::unordered_map<const Variable*, Variable*> latest;
  for (Stmt& stmt : code) {
    Variable* assigned = stmt.assigns() && stmt.target.variable->rank() == 0 ? stmt.target.variable : nullptr;
    for_each_mention(std::span(&stmt, 1), [&](Expr& e) {
      if (latest.contains(e.variable)) e.variable = latest[e.variable];
    });
    if (assigned != nullptr) stmt.target.variable = latest[assigned] = module.copy_variable(*assigned);
  }
}

/// A variable for a whole number from 0 up to `count`.
Expr name_index(Builder& code, const char* name, Expr value, std::int64_t count) {
  if (count == 1) return integer(0);
  const Fact fact = Fact::whole(0, static_cast<double>(count - 1));
  return with_fact(code.var(name, with_fact(std::move(value), fact)), fact);
}

/// Has the code take the thread's coordinates on these axes from the cell.
void place_thread(Module& module, Block& code, Axes axes, const Cell& cell) {
  for_each_expr(code, [&](Expr& e) {
    if (e.variable == nullptr || e.variable->space != AddressSpace::thread) return;
    const int axis = e.variable->index;
    if ((axes >> axis & 1) != 0) e = with_fact(cell.at(axis) + integer(module.call->origin.at(axis)), e.fact);
  });
}

Cell named_cell_at(Builder& code, const Expr& position, const Extent& extent) {
  Cell cell = cell_at(code, position, as_cell(extent));
  for (int axis = 0; axis < 3; ++axis)
    cell.at(axis) = name_index(code, std::array{"x", "y", "z"}.at(axis), cell.at(axis), extent.at(axis));
  return cell;
}

/// Runs this lane's cells of one part of the row. They come in runs of four where that makes vectors.
void add_cells(Builder& code, const RowCode& kernel, const Teams& layout, const Expr& part, const Expr& lane) {
  Module& module = code.module;
  const Block& cell = kernel.cell;
  Box runs = kernel.along(layout.row_axes);
  const int affordable = has_loop(cell) ? 1 : module.target.layouts.unroll_budget / 2 / operations(cell);
  const int run = runs.size(0) % 4 == 0 && affordable >= 4 ? 4 : 1;
  runs.end[0] /= run;
  const std::int64_t count = runs.cells();
  // A lane takes its runs in rounds of equal size. The last round may reach past the row's end.
  const auto each = static_cast<int>(divide_up(count, std::int64_t{layout.parts} * layout.lanes));
  const int rounds = divide_up(each, std::max(1, std::min(affordable, layout.turns) / run));
  const int together = divide_up(each, rounds);
  const std::int64_t dealt = std::int64_t{layout.parts} * rounds * together * layout.lanes;

  const auto add_round = [&](const Expr& round) {
    Block stores;  // A driver moves no read past a store, so these come last.
    for (int own = 0; own < together; ++own) {
      const Expr wanted = ((part * rounds + round) * together + own) * layout.lanes + lane;
      const bool may_be_over = dealt - std::int64_t{together - 1 - own} * layout.lanes > count;
      const Expr taken = name_index(code, "run", may_be_over ? minimum(wanted, integer(count - 1)) : wanted, count);
      const Cell first = named_cell_at(code, taken, runs.end);
      for (int i = 0; i < run; ++i) {
        Block copy = cell;
        give_own_variables(module, copy);
        place_thread(module, copy, layout.row_axes, {first[0] * run + i, first[1], first[2]});
        for (Stmt& stmt : copy) {
          const bool is_store = stmt.assigns() && stmt.target.variable->space == AddressSpace::output;
          (is_store ? stores : code.block()).push_back(std::move(stmt));
        }
      }
    }
    code.add(std::move(stores));
  };
  rounds == 1 ? add_round(integer(0)) : add_counted(code, rounds, module.span, add_round);
}

}  // namespace

std::map<Variable*, Variable*, ById> give_own_variables(Module& module, Block& code) {
  const VariableSet written = writes_of(code);
  std::map<Variable*, Variable*, ById> copies;
  for_each_mention(code, [&](Expr& e) {
    if (!e.variable->is_private() || !written.contains(e.variable)) return;
    Variable*& copy = copies[e.variable];
    if (copy == nullptr) copy = module.copy_variable(*e.variable);
    e.variable = copy;
  });
  return copies;
}

Box RowCode::along(Axes axes) const {
  Box box = grid;
  for (int axis = 0; axis < 3; ++axis) {
    if ((axes >> axis & 1) == 0) box.end.at(axis) = 1;
  }
  return box;
}

RowCode flattened_kernel(Module& module) {
  RowCode kernel{.cell = inline_with_stores(module)};
  kernel.grid = grid_of(module, fold_line(module, kernel.cell));
  kernel.cell = specialised(module, std::move(kernel.cell), kernel.grid);
  remove_blocks(module, kernel.cell);
  const ThreadsWithin threads(module, kernel.grid);
  speculate_loops(module, kernel.cell);
  rename_reassigned(module, kernel.cell);
  return kernel;
}

std::optional<TeamCode> build_teams(Module& module, RowCode kernel, const Teams& layout) {
  module.reflection.workgroup = {layout.invocations(), 1, 1};
  const Axes other_axes = all_axes & ~layout.row_axes;
  const Box rows = kernel.along(other_axes);
  const std::int64_t teams = rows.cells() * layout.parts;
  TeamCode built{.group = module.add_variable("group", Type::i32), .groups = divide_up(teams, layout.teams)};
  if (built.groups * layout.invocations() > max_elements) return std::nullopt;
  Builder code(module, built.code);

  const Expr local = name_index(code, "local", local_index(module), layout.invocations());
  const TeamPosition position{
      .local = local,
      .team = name_index(code, "team", layout.interleaved ? local % layout.teams : local / layout.lanes, layout.teams),
      .lane = name_index(code, "lane", layout.interleaved ? local / layout.teams : local % layout.lanes, layout.lanes)};
  const Expr wanted = load(built.group) * layout.teams + position.team;
  const Expr number =
      name_index(code, "number", teams % layout.teams != 0 ? minimum(wanted, integer(teams - 1)) : wanted, teams);
  const Expr part = name_index(code, "part", number / integer(rows.cells()), layout.parts);
  const Cell row = named_cell_at(code, layout.parts > 1 ? number % integer(rows.cells()) : number, rows.end);
  for (Block* block : {&kernel.row, &kernel.cell}) place_thread(module, *block, other_axes, row);
  // A loop that the driver cuts short is reported with a thread.
  const Cell first = module.reflection.grid_rank == 1 ? Cell{row[1] * integer(kernel.grid.size(0)) + row[0]} : row;
  for (int axis = 0; axis < module.reflection.grid_rank && module.target.quirks.loop_budget != 0; ++axis)
    code.set(load(module.thread.at(axis)), first.at(axis) + integer(module.call->origin.at(axis)));

  // Facts stay as they are from here on: they hold for each cell, and the analysis knows nothing of lanes and tiles.
  if (layout.lanes > 1) {
    const std::optional<Work> folding = divide_loops(module, kernel, layout, position);
    if (!folding) return std::nullopt;
    built.folding = *folding;
  } else {
    unroll_long_loops(module, kernel.row, layout.turns, module.target.layouts.unroll_budget / 2);
  }
  Block cells = code.collect([&] { add_cells(code, kernel, layout, part, position.lane); });
  // All of a lane's cells share one budget of turns.
  const int budget = module.target.quirks.loop_budget;
  if (budget != 0 && passes_through_loops(cells) > budget / 8.0) return std::nullopt;

  Function team{.body = std::move(kernel.row)};
  append(team.body, std::move(cells));
  remove_blocks(module, team.body);
  normalise(module, team.body);
  remove_dead_code(team);
  vectorise_accesses(module, team.body, {});
  code.add(std::move(team.body));
  // The cost model asks which variable changes from one invocation to the next.
  const Expr& of_row = *std::ranges::find_if(row.begin(), row.end() - 1, &Expr::is_scalar_load);
  const Expr& fastest = layout.interleaved || layout.lanes == 1 ? of_row : position.lane;
  built.work = measure(module, built.code, (fastest.is_constant() ? local : fastest).variable);
  return built;
}

void write_main(Module& module, const Teams& layout) {
  // A repeated cell must find its input as it was.
  module.reflection.in_place = false;
  const RowCode kernel = hoist_row_work(module, flattened_kernel(module), layout.row_axes).value();
  module.report(Severity::remark, module.span, "teamed: " + describe(layout),
                layout.row_axes != 0 ? "the work that a row's cells share is done once for all of them" : "");
  TeamCode built = build_teams(module, kernel, layout).value();
  module.reflection.fixed_groups = built.groups;
  Builder code(module, start_main(module, module.reflection.workgroup));
  code.set(load(built.group), group_number(module));
  code.add(std::move(built.code));
  remove_dead_code(*module.entry);
}

}  // namespace kernelc::passes
