// Guards, clamps, wrap-arounds and tests for the edge matter only near the edge of the grid. The interior is found by
// trying: the range analysis is run for a smaller box of threads, and what it can then remove is counted.
//
//   before: a[max(x - 1, 0)]
//   after:  a[x - 1]        for x from 1
#include "ir/analysis/loops.hpp"
#include "ir/analysis/ranges.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

constexpr std::int64_t widest_margin = 64;

/// The guards, integer tests, clamps and remainders that are left in the box.
int edge_work(Module& module, Block code, const Box& box) {
  const ThreadsWithin threads(module, box);
  simplify(module, code);
  int count = 0;
  for_each_expr(code, [&](const Expr& e) {
    const bool is_test =
        is_comparison(e.op) || e.op == Op::min || e.op == Op::max || e.op == Op::remainder || e.op == Op::abs;
    count += is_guarded_read(e) || (is_test && is_word(e.args[0].type)) ? 1 : 0;
  });
  return count;
}

}  // namespace

void simplify(Module& module, Block& code) {
  Function function{.body = std::move(code)};
  analyse_ranges(module, function);
  bound_turns(function);
  prune(module, function, true);
  remove_dead_code(function);
  code = std::move(function.body);
}

Block specialised(Module& module, Block code, const Box& box) {
  const ThreadsWithin threads(module, box);
  simplify(module, code);
  normalise(module, code);
  simplify(module, code);
  return code;
}

Box find_interior(Module& module, const Block& code, const Box& whole) {
  Box box = whole;
  for (int axis = 0; axis < 3; ++axis) {
    box.begin.at(axis) = std::min(widest_margin, whole.size(axis) / 4);
    box.end.at(axis) -= box.begin.at(axis);
  }
  const int least = edge_work(module, code, box);
  if (edge_work(module, code, whole) <= least) return whole;

  // Moves each side outwards for as long as that costs nothing, by bisection.
  const auto push = [&](std::int64_t& side, std::int64_t outermost) {
    std::int64_t good = std::exchange(side, outermost);
    if (good == outermost || edge_work(module, code, box) <= least) return;
    for (std::int64_t bad = outermost; std::abs(good - bad) > 1;) {
      side = (good + bad) / 2;
      (edge_work(module, code, box) <= least ? good : bad) = side;
    }
    side = good;
  };
  for (int axis = 0; axis < 3; ++axis) {
    push(box.begin.at(axis), 0);
    push(box.end.at(axis), whole.end.at(axis));
  }
  return box;
}

}  // namespace kernelc::passes
