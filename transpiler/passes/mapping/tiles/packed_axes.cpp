// A grid often packs two axes into one, and the kernel divides to get them back. Every read then seems to move with
// that one axis, so no two cells would share it. A line is therefore tiled as the plane that it stands for:
//
//   before: a[floor(x / 100)][k] * b[k][x % 100]
//   after:  a[y][k] * b[k][x]
//
// A grid has only three axes, so a batch of images packs `z = image * channels + channel`. Where no tile crosses from
// one image to the next, all its cells have the quotient of its corner:
//
//   before: images[floor(z / 64)][c] * weights[z % 64][c]
//   after:  quotient = tileZ / 64; images[quotient][c] * weights[z - 64 * quotient][c]
#include <bit>

#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// A shorter row would leave a warp's lanes far apart.
constexpr int shortest_row = 32;

/// A thread's coordinate, which is never negative, divided by a constant.
struct Division {
  int axis;
  int divisor;
  bool is_quotient;  ///< Otherwise it is the remainder.
};

std::optional<Division> as_division(const Expr& e) {
  const bool is_quotient = e.op == Op::floor_divide || e.op == Op::trunc_divide || e.op == Op::shift_right;
  if (!is_quotient && e.op != Op::remainder && e.op != Op::bit_and) return std::nullopt;
  const Expr& dividend = e.args[0];
  if (e.type != Type::i32 || !dividend.is_scalar_load() || dividend.variable->space != AddressSpace::thread ||
      !e.args[1].is_constant())
    return std::nullopt;
  const double operand = e.args[1].value;
  const double divisor = e.op == Op::shift_right ? std::exp2(operand) : e.op == Op::bit_and ? operand + 1 : operand;
  if (divisor < 2 || divisor > max_axis) return std::nullopt;
  if (e.op == Op::bit_and && !std::has_single_bit(static_cast<unsigned>(divisor))) return std::nullopt;
  return Division{dividend.variable->index, static_cast<int>(divisor), is_quotient};
}

/// Replaces `x` with `y * row_length + x`.
void fold(Module& module, Expr& e, int row_length) {
  const Expr x = load(module.thread[0]);
  const Expr y = load(module.thread[1]);
  if (const auto division = as_division(e); division && division->divisor % row_length == 0) {
    const int rows = division->divisor / row_length;
    if (division->is_quotient) {
      e = rows == 1 ? y : apply(Op::floor_divide, y, integer(rows));
    } else {
      e = rows == 1 ? x : y % rows * row_length + x;
    }
  } else if (e.variable == module.thread[0]) {
    e = y * row_length + x;
  } else {
    for (Expr& arg : e.args) fold(module, arg, row_length);
  }
}

}  // namespace

int fold_line(Module& module, Block& code) {
  if (module.reflection.grid_rank != 1 || module.call->origin[0] != 0) return 0;
  const std::int64_t length = module.call->extent[0];
  Block folded = specialised(module, code, region_of(module));
  int row_length = 0;
  for_each_expr(folded, [&](const Expr& e) {
    const auto division = as_division(e);
    if (!division || !division->is_quotient) return;
    const int divisor = division->divisor;
    if (divisor >= shortest_row && divisor < length && length % divisor == 0 &&
        (row_length == 0 || divisor < row_length))
      row_length = divisor;
  });
  if (row_length == 0) return 0;
  const Box grid = grid_of(module, row_length);
  const ThreadsWithin threads(module, grid);
  for_each_stmt(folded,
                [&](Stmt& stmt) { for_each_operand(stmt, [&](Expr& root) { fold(module, root, row_length); }); });
  code = specialised(module, std::move(folded), grid);
  return row_length;
}

Box grid_of(const Module& module, int row_length) {
  return row_length == 0 ? region_of(module) : Box{.end = {row_length, module.call->extent[0] / row_length, 1}};
}

Cell unfolded(const Tiles& layout, Cell cell) {
  if (layout.row_length == 0) return cell;
  return {cell[1] * layout.row_length + cell[0], integer(0), integer(0)};
}

void share_quotients(Builder& before, Block& code, const Tiles& layout, const Box& box, const Cell& corner) {
  std::map<std::pair<int, int>, Expr> quotients;
  for_each_expr(code, [&](Expr& e) {
    const auto division = as_division(e);
    if (!division) return;
    const auto [axis, divisor, is_quotient] = *division;
    const int tile = layout.tile(axis);
    const std::int64_t start = before.module.call->origin.at(axis) + box.begin.at(axis);
    if (tile == 1 || divisor % tile != 0 || start % tile != 0 || box.size(axis) % tile != 0) return;
    Expr& quotient = quotients[{axis, divisor}];
    if (!quotient.exists()) quotient = before.var("quotient", corner.at(axis) / divisor);
    e = with_fact(is_quotient ? quotient : e.args[0] - quotient * divisor, e.fact);
  });
  if (!quotients.empty()) normalise(before.module, code);
}

Block without_quotients(Block code, int axis) {
  for_each_expr(code, [&](Expr& e) {
    if (const auto division = as_division(e); division && division->is_quotient && division->axis == axis)
      e = integer(0);
  });
  return code;
}

}  // namespace kernelc::passes
