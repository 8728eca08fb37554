// With one thread to a cell, each cell of a softmax adds up its whole row again. This finds the work that does not
// depend on where in its row a cell is, so that it can be done once for all of them.
//
//   before: v = a[y][x]; loop k { sum += a[y][k] }; out = v / sum
//   after:  row:   loop k { sum += a[y][k] }
//           cell:  v = a[y][x]; out = v / sum
//
// A statement that does some of each goes to both parts, and each part then drops what it does not need.
#include "passes/cleanup/cleanup.hpp"
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

constexpr int short_loop_budget = 200;

bool is_straight(const Stmt& stmt) { return !is_loop(stmt) && !has_loop(stmt.body) && !has_loop(stmt.other); }

void remove_idle_loops(Block& code) {
  rewrite(code, [](Stmt& stmt, Block& out) {
    if (!as_counted(stmt) || !stmt.body.empty()) out.push_back(std::move(stmt));
  });
}

class RowHoister {
 public:
  RowHoister(Module& module, const Block& code, Axes row_axes)
      : module_(module), dependence_(code), row_axes_(row_axes) {
    for (const Stmt& stmt : code) {
      VariableSet written;
      collect_writes(stmt, written);
      for (const Variable* variable : written) last_writes_[variable] = &stmt;
    }
  }

  /// For each of the code's statements, in order. Returns false if it cannot be placed.
  bool add(const Stmt& stmt) {
    Block of_row = slice(std::span(&stmt, 1));
    if (size_of(of_row) < size_of({stmt}) && !add_to_cell(stmt)) return false;
    assigned_.merge(writes_of(of_row));
    append(parts.row, std::move(of_row));
    return true;
  }

  RowCode parts;

 private:
  [[nodiscard]] bool is_of_row(const Variable* variable) const {
    return variable->is_private() && (dependence_.of(variable) & row_axes_) == 0;
  }

  /// The code without whatever differs between a row's cells.
  [[nodiscard]] Block slice(std::span<const Stmt> code) const {
    Block kept;
    for (const Stmt& stmt : code) {
      if (stmt.assigns() ? !is_of_row(stmt.target.variable) : (dependence_.of_control(stmt) & row_axes_) != 0) continue;
      Stmt& copy = kept.emplace_back(stmt);
      copy.body = slice(stmt.body);
      copy.other = slice(stmt.other);
    }
    return kept;
  }

  /// The cells run after all of the row's code. So where that has yet to change a variable, they start from a copy of
  /// the value that it has at this point.
  bool add_to_cell(const Stmt& original) {
    Block stmt{original};
    std::map<Variable*, Variable*, ById> copies;
    for_each_mention(stmt, [&](Expr& e) {
      const auto last_write = last_writes_.find(e.variable);
      if (!is_of_row(e.variable) || last_write == last_writes_.end() || last_write->second < &original) return;
      Variable*& copy = copies[e.variable];
      if (copy == nullptr) copy = module_.copy_variable(*e.variable);
      e.variable = copy;
    });
    for (const auto& [variable, copy] : copies) {
      if (!assigned_.contains(variable)) continue;
      if (variable->rank() > 0) return false;
      parts.cell.push_back(assignment(copy, Builder(module_, parts.row).var(variable->name, load(variable))));
    }
    append(parts.cell, std::move(stmt));
    return true;
  }

  Module& module_;
  Dependence dependence_;
  Axes row_axes_;
  std::unordered_map<const Variable*, const Stmt*> last_writes_;  ///< All in one block, so a later one is greater.
  VariableSet assigned_;                                          ///< By the row's code so far.
};

}  // namespace

std::optional<RowCode> hoist_row_work(Module& module, const RowCode& flattened, Axes row_axes) {
  const Block& code = flattened.cell;
  RowHoister hoister(module, code, row_axes);
  if (!std::ranges::all_of(code, [&](const Stmt& stmt) { return hoister.add(stmt); })) return std::nullopt;

  // The cell stands last, in a block of its own, so that one analysis sees both parts.
  Function both{.body = std::move(hoister.parts.row)};
  both.body.push_back(labelled(module.add_label(), std::move(hoister.parts.cell)));
  for (std::size_t size = 0; std::exchange(size, size_of(both.body)) != size;) {
    remove_dead_code(both);
    remove_idle_loops(both.body);
  }
  const auto is_cell = [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::block; };
  if (!any_stmt(both.body, is_cell) || std::all_of(both.body.begin(), both.body.end() - 1, is_straight))
    return std::nullopt;

  // Short loops are unrolled, so that a long loop around them can be split into terms and a recurrence. That makes new
  // constants, which a driver may misfold, so the ranges are worked out again for the quirks that hide them.
  Block row(both.body.begin(), both.body.end() - 1);
  unroll_short_loops(module, row, short_loop_budget);
  remove_blocks(module, row);
  row.push_back(std::move(both.body.back()));
  const ThreadsWithin threads(module, flattened.grid);
  simplify(module, row);
  if (row.empty() || !is_cell(row.back())) return std::nullopt;
  Block cell = std::move(row.back().body);
  row.pop_back();
  return RowCode{std::move(row), std::move(cell), flattened.grid};
}

}  // namespace kernelc::passes
