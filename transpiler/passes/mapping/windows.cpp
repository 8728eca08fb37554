// A piece of a split run is given only a window of each large input: the rows that it touches, end to end. So the first
// index loses the rows that were left out before it.
//
//   before: a[y + 1][x]
//   after:  a[y + 1 - skipped][x]
//
// The rows keep their order, so an index that was outside the array is outside the window too, on the same side. The
// later passes therefore take the window for the array, and guard it as they would any other. The kernel's own
// `a.length` has been lowered already, and stays that of the whole.
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

Expr row_in_window(Module& module, int input, int stretches, const Expr& row) {
  const auto of_stretch = [&](Quantity::Kind kind, int stretch) {
    return load(module.uniform({.kind = kind, .input = input, .axis = stretch}));
  };
  Expr skipped = of_stretch(Quantity::Kind::rows_skipped, stretches - 1);
  for (int stretch = stretches - 1; stretch-- > 0;) {
    skipped = select(row <= of_stretch(Quantity::Kind::last_row, stretch),
                     of_stretch(Quantity::Kind::rows_skipped, stretch), std::move(skipped));
  }
  return row - std::move(skipped);
}

/// Several stretches use the index several times, and a call or a read in it must not be repeated.
Expr index_in_window(Module& module, int input, int stretches, Expr index) {
  const auto is_costly = [](const Expr& e) { return e.op == Op::call || (e.op == Op::load && !e.args.empty()); };
  if (stretches == 1 || !any_node(index, is_costly)) return row_in_window(module, input, stretches, index);
  Function* function = module.add_function("rowInWindow");
  function->parameters = {module.add_variable("row", Type::i32, {}, AddressSpace::parameter)};
  function->result = module.add_variable("place", Type::i32);
  function->is_pure = true;
  const Expr row = with_fact(load(function->parameters.front()), index.fact);
  Builder(module, function->body).give(row_in_window(module, input, stretches, row));
  return call(function, list(std::move(index)));
}

}  // namespace

void index_windows(Module& module) {
  const std::vector<int>& windows = module.signature.windows.value();
  for_each_mention(module.kernel, [&](Expr& access) {
    Variable& array = *access.variable;
    if (array.space != AddressSpace::input || array.index >= std::ssize(windows) || windows[array.index] == 0) return;
    array.is_window = true;
    module.length(array, 0);  // A tuned shader takes as constants only the sizes that it knows of.
    Expr& index = access.args.front();
    index = with_fact(index_in_window(module, array.index, windows[array.index], std::move(index)), fact_of(Type::i32));
    access.is_inside = false;
  });
}

}  // namespace kernelc::passes
