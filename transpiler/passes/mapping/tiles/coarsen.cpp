// Runs a block of cells in step. A variable gets one copy for each cell along the axes that it depends on, and each
// statement is written once for each copy that it sets. A branch or a loop stays one for all the cells that agree on
// it. So what does not depend on an axis is computed once for it:
//
//   before: loop k { p = a[y][k]; sum += p * b[k][x] }
//   after:  loop k { p = a[y][k]; sum0 += p * b[k][x]; sum1 += p * b[k][x + 1] }
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// A cell of the block, by column, row and layer. On an open axis it stands for all of them.
using BlockCell = std::array<int, 3>;
constexpr int open_axis = -1;

struct Coarsener {
  void expand(Block& block, BlockCell within) {
    Block out;
    for (const Stmt& stmt : block) {
      const Axes axes =
          stmt.assigns() ? dependence.of(stmt.target) | dependence.of(stmt.value) : dependence.of_control(stmt);
      for (const BlockCell cell : cells(axes, within)) {
        Stmt& copy = out.emplace_back(stmt);
        for (Expr* e : {&copy.target, &copy.value}) *e = for_cell(std::move(*e), cell);
        for (Block* inner : {&copy.body, &copy.other}) expand(*inner, cell);
      }
    }
    block = std::move(out);
  }

  /// The cells that differ on those of the axes which are still open.
  [[nodiscard]] std::vector<BlockCell> cells(Axes axes, BlockCell within) const {
    std::vector<BlockCell> result{within};
    for (int axis = 2; axis >= 0; --axis) {
      if ((axes >> axis & 1) == 0 || within.at(axis) != open_axis) continue;
      for (BlockCell cell : std::exchange(result, {})) {
        for (cell.at(axis) = 0; cell.at(axis) < layout.block(axis); ++cell.at(axis)) result.push_back(cell);
      }
    }
    return result;
  }

  Variable* for_cell(Variable* variable, BlockCell cell) {
    const Axes axes = dependence.of(variable) & layout.blocked_axes();
    if (!variable->is_private() || axes == 0) return variable;
    std::string suffix;
    for (int axis = 2; axis >= 0; --axis) {
      if ((axes >> axis & 1) != 0) suffix += static_cast<char>('x' + axis) + std::to_string(cell.at(axis));
    }
    Variable*& own = copies[{variable->id, suffix}];
    if (own == nullptr) (own = module.copy_variable(*variable))->name += "_" + suffix;
    return own;
  }

  Expr for_cell(Expr e, BlockCell cell) {
    if (e.op == Op::any_cell) {
      Expr any = boolean(false);
      for (const BlockCell each : cells(dependence.of(e.args[0]), cell))
        any = std::move(any) || for_cell(e.args[0], each);
      return any;
    }
    if (e.variable != nullptr && e.variable->space == AddressSpace::thread) {
      const int axis = e.variable->index;
      return with_fact(first.at(axis) + offset_in_block(layout, axis, integer(std::max(cell.at(axis), 0))), e.fact);
    }
    if (e.variable != nullptr) e.variable = for_cell(e.variable, cell);
    for (Expr& arg : e.args) arg = for_cell(std::move(arg), cell);
    return e;
  }

  Module& module;
  Dependence dependence;
  const Tiles& layout;
  const Cell& first;
  std::map<std::pair<int, std::string>, Variable*> copies{};
};

/// Gives a guarded or conditional read, or a costly routine, a statement of its own, where that will have fewer copies
/// than the statement that it is in. vectorise_accesses() does as much for the other reads.
void name_shared_values(Module& module, Block& code, Axes blocked) {
  const Dependence dependence(code, blocked);
  const auto is_read = [](const Expr& e) { return e.op == Op::load && e.variable->space == AddressSpace::input; };
  insert_before_each(module, code, [&](Stmt& stmt, Builder& before) {
    if (!stmt.assigns() || is_whole_array(stmt.value)) return;
    const Axes copied = (dependence.of(stmt.target) | dependence.of(stmt.value)) & blocked;
    const std::function<void(Expr&)> visit = [&](Expr& e) {
      const bool is_hidden = is_read(e) ? !e.is_inside : e.op == Op::select && any_node(e, is_read);
      if ((is_hidden || has(e.op, trait::costly)) && (copied & ~dependence.of(e)) != 0) {
        e = before.let(is_hidden ? "commonRead" : "commonValue", std::move(e));
        return;
      }
      for (std::size_t i = 0; i < (is_lazy(e.op) ? 1 : e.args.size()); ++i) visit(e.args[i]);
    };
    visit(stmt.value);
  });
}

}  // namespace

Expr offset_in_block(const Tiles& layout, int axis, const Expr& number) {
  return axis == 0 ? number / layout.run * (layout.run * layout.lanes[0]) + number % layout.run : number;
}

int block_operations(const Block& code, const Tiles& layout) {
  const Dependence dependence(code, layout.blocked_axes());
  int count = layout.cells();
  for_each_expr(code, [&](const Expr& e) {
    int copies = operations(e);
    const Axes axes = copies > 0 ? dependence.of(e) : 0;
    for (int axis = 0; axis < 3; ++axis) copies *= (axes >> axis & 1) != 0 ? layout.block(axis) : 1;
    count += copies;
  });
  return count;
}

Block coarsen(Module& module, Block code, const Tiles& layout, const Cell& first) {
  name_shared_values(module, code, layout.blocked_axes());
  Coarsener{module, Dependence(code, layout.blocked_axes()), layout, first}.expand(code,
                                                                                   {open_axis, open_axis, open_axis});
  return code;
}

}  // namespace kernelc::passes
