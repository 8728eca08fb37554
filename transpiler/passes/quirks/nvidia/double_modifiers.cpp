// NVIDIA's driver turns a negation, or a clamp to 0..1, into a modifier of the instruction beside it. Its instructions
// on doubles have no such modifiers, so it cannot assemble the result. The pattern is broken up by hiding a part.
//
//   before: max(x, 0.0lf);          double(-i)
//   after:  max(x, hidden(0.0lf));  double(hidden(-i))
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

void hide_double_clamps(Routines& routines) {
  for_each_expr(routines.module.entry, [&](Expr& e) {
    for (Expr& bound : e.args) {
      if (e.type == Type::f64 && e.op == Op::max && bound.fact.is(0)) bound = hidden(routines, std::move(bound));
    }
  });
}

void hide_double_conversions(Routines& routines) {
  if (!routines.module.target.quirks.misfolds_conversions) return;
  for_each_expr(routines.module.entry, [&](Expr& e) {
    if (e.op != Op::convert) return;
    Expr& operand = e.args[0];
    const bool is_given = operand.op == Op::load && !operand.variable->is_private();
    const bool narrows = operand.type == Type::f64 && e.type == Type::f32;
    if (is_given || operand.type == Type::boolean || (e.type != Type::f64 && !narrows)) return;
    operand = hidden(routines, std::move(operand));
    if (narrows) e = hidden(routines, std::move(e));
  });
}

}  // namespace kernelc::passes::quirks
