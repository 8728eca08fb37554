#include "passes/mapping/tiles/coarsen.hpp"

#include <fmt/format.h>

#include <map>

#include "ir/analysis/dependence.hpp"
#include "ir/build.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

constexpr int open_axis = -1;

/// A cell of the block. On an open axis it stands for all of them.
using Cell = std::array<int, 2>;

class Stepper {
 public:
  Stepper(Module& module, const Block& code, const Layout& layout, const std::array<Expr, 3>& first)
      : module_(module), dependence_(code, layout.blocked_axes()), layout_(layout), first_(first) {}

  Block copy(const Block& block, Cell within) {
    Block out;
    for (const Stmt& stmt : block) {
      const Axes axes =
          stmt.assigns() ? dependence_.of(stmt.target) | dependence_.of(stmt.value) : dependence_.of_control(stmt);
      for (const Cell cell : cells(axes, within)) {
        out.push_back({.kind = stmt.kind,
                       .is_counted = stmt.is_counted,
                       .label = stmt.label,
                       .span = stmt.span,
                       .target = copy(stmt.target, cell),
                       .value = copy(stmt.value, cell),
                       .body = copy(stmt.body, cell),
                       .other = copy(stmt.other, cell),
                       .max_turns = stmt.max_turns});
      }
    }
    return out;
  }

 private:
  /// The cells that differ on those of the axes which are still open.
  [[nodiscard]] std::vector<Cell> cells(Axes axes, Cell within) const {
    const auto is_split = [&](int axis) { return (axes >> axis & 1) != 0 && within.at(axis) == open_axis; };
    std::vector<Cell> result;
    for (int y = 0; y < (is_split(1) ? layout_.block(1) : 1); ++y) {
      for (int x = 0; x < (is_split(0) ? layout_.block(0) : 1); ++x)
        result.push_back({is_split(0) ? x : within[0], is_split(1) ? y : within[1]});
    }
    return result;
  }

  Variable* copy(Variable* variable, Cell cell) {
    const Axes axes = dependence_.of(variable) & layout_.blocked_axes();
    if (!variable->is_private() || axes == 0) return variable;
    const int x = (axes & 1) != 0 ? cell[0] : 0;
    const int y = (axes & 2) != 0 ? cell[1] : 0;
    Variable*& own = copies_[{variable->id, x, y}];
    if (own == nullptr)
      (own = module_.copy_variable(*variable))->name += axes == 3   ? fmt::format("_y{}x{}", y, x)
                                                        : axes == 1 ? fmt::format("_x{}", x)
                                                                    : fmt::format("_y{}", y);
    return own;
  }

  Expr copy(const Expr& e, Cell cell) {
    if (e.op == Op::any_cell) {
      Expr any = boolean(false);
      for (const Cell each : cells(dependence_.of(e.args[0]), cell)) any = std::move(any) || copy(e.args[0], each);
      return any;
    }
    if (e.variable != nullptr && e.variable->storage == Storage::thread) {
      const int axis = e.variable->index;
      Expr coordinate = first_.at(axis) + (axis < 2 ? layout_.offset(axis, std::max(cell.at(axis), 0)) : 0);
      coordinate.fact = e.fact;
      return coordinate;
    }
    Expr result{.op = e.op,
                .type = e.type,
                .is_inside = e.is_inside,
                .span = e.span,
                .value = e.value,
                .variable = e.variable != nullptr ? copy(e.variable, cell) : nullptr,
                .fact = e.fact};
    result.args.reserve(e.args.size());
    for (const Expr& arg : e.args) result.args.push_back(copy(arg, cell));
    return result;
  }

  Module& module_;
  Dependence dependence_;
  const Layout& layout_;
  const std::array<Expr, 3>& first_;
  std::map<std::array<int, 3>, Variable*> copies_;
};

}  // namespace

Block run_in_step(Module& module, const Block& code, const Layout& layout, const std::array<Expr, 3>& first) {
  return Stepper(module, code, layout, first).copy(code, {open_axis, open_axis});
}

}  // namespace kernelc::passes::schedule
