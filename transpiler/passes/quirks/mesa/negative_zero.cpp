// Mesa turns a choice between -1 and 0 into a negated boolean, which gives -0 for the 0. It finds such choices in
// branches too, so every -1 that may be one side of one is hidden.
//
//   before: v = c ? -1 : 0
//   after:  v = c ? hidden(-1) : 0
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

void hide_minus_ones(Routines& routines) {
  const auto hide = [&](Expr& e) {
    if (e.is(-1) && is_float(e.type)) e = hidden(routines, std::move(e));
  };
  for_each_stmt(builtins::visible_functions(routines.module), [&](Stmt& stmt) {
    for_each_node(stmt.value, [&](Expr& e) {
      if (e.op == Op::select || e.op == Op::call || is_whole_array(e)) std::ranges::for_each(e.args, hide);
    });
    hide(stmt.value);
  });
}

}  // namespace kernelc::passes::quirks
