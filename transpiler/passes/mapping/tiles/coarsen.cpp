// Runs a block of cells in step. A variable gets one copy for each cell along the axes that it depends on, and each
// statement is written once for each copy that it sets. A branch or a loop stays one for all the cells that agree on
// it. So what does not depend on an axis is computed once for it:
//
//   before: loop k { p = a[y][k]; sum += p * b[k][x] }
//   after:  loop k { p = a[y][k]; sum0 += p * b[k][x]; sum1 += p * b[k][x + 1] }
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// A cell of the block, by column and row. On an open axis it stands for all of them.
using BlockCell = std::array<int, 2>;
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
    const auto is_split = [&](int axis) { return (axes >> axis & 1) != 0 && within.at(axis) == open_axis; };
    std::vector<BlockCell> result;
    for (int y = 0; y < (is_split(1) ? layout.block(1) : 1); ++y) {
      for (int x = 0; x < (is_split(0) ? layout.block(0) : 1); ++x)
        result.push_back({is_split(0) ? x : within[0], is_split(1) ? y : within[1]});
    }
    return result;
  }

  Variable* for_cell(Variable* variable, BlockCell cell) {
    const Axes axes = dependence.of(variable) & layout.blocked_axes();
    if (!variable->is_private() || axes == 0) return variable;
    const std::string suffix =
        ((axes & 2) != 0 ? fmt::format("y{}", cell[1]) : "") + ((axes & 1) != 0 ? fmt::format("x{}", cell[0]) : "");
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
      const Cell offset{column_offset(layout, integer(std::max(cell[0], 0))), integer(std::max(cell[1], 0)),
                        integer(0)};
      return with_fact(first.at(e.variable->index) + offset.at(e.variable->index), e.fact);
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

}  // namespace

Expr column_offset(const Tiles& layout, const Expr& column) {
  return column / layout.run * (layout.run * layout.lanes[0]) + column % layout.run;
}

Block coarsen(Module& module, Block code, const Tiles& layout, const Cell& first) {
  Coarsener{module, Dependence(code, layout.blocked_axes()), layout, first}.expand(code, {open_axis, open_axis});
  return code;
}

}  // namespace kernelc::passes
