#include "passes/precise.hpp"

#include "ir/hoist.hpp"
#include "ir/walk.hpp"
#include "passes/builtins/library.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

bool is_arithmetic(const Expr& e) {
  return is_float(e.type) && ((e.op >= Op::add && e.op <= Op::divide) || e.op == Op::fma);
}

Expr hidden_zero(Routines& routines) { return load(routines.module.uniform({.kind = Quantity::Kind::zero})); }

void use_precise(Module& module, Function& function) {
  hoist(module, function.body,
        [](const Expr& e, HoistContext context) { return is_arithmetic(e) && !context.is_assigned; });
  for_each_stmt(function.body, [](Stmt& stmt) {
    if (stmt.assigns() && any_node(stmt.value, is_arithmetic)) stmt.target.variable->is_precise = true;
  });
}

/// NVIDIA's driver folds a negation or a clamp into a conversion to or from a double, and then cannot assemble that.
void hide_conversions(Routines& routines, Function& function) {
  for_each_expr(function.body, [&](Expr& e) {
    if (e.op != Op::convert) return;
    Expr& operand = e.args[0];
    const bool is_given = operand.op == Op::load && !operand.variable->is_private();
    if (is_given || operand.type == Type::boolean ||
        (e.type != Type::f64 && (operand.type != Type::f64 || e.type != Type::f32)))
      return;
    const Type type = operand.type;
    operand = is_float(type) ? builtins::hidden(routines, std::move(operand))
                             : std::move(operand) | convert(type, hidden_zero(routines));
    if (e.type == Type::f32) e = builtins::hidden(routines, std::move(e));
  });
}

void hide_operands(Routines& routines, Function& function) {
  for_each_expr(function.body, [&](Expr& e) {
    if (!is_arithmetic(e)) return;
    // WGSL evaluates arithmetic on constants itself, and refuses a shader in which that overflows.
    const bool is_all_constant = std::ranges::all_of(e.args, &Expr::is_constant);
    for (Expr& operand : e.args) {
      const bool is_negative_term =
          e.op == Op::add && (operand.op == Op::negate || (operand.is_constant() && operand.value < 0));
      const bool may_cancel =
          e.op == Op::subtract || is_negative_term || (e.op == Op::divide && same_code(e.args[0], e.args[1]));
      const bool is_last = &operand == &e.args.back();
      // A value straight from memory is no sum that the driver could take apart.
      const bool is_opaque = operand.op == Op::load && !operand.args.empty() && !operand.variable->is_private();
      if ((is_all_constant && is_last) || (may_cancel && (is_last || !(is_opaque || operand.is_constant())))) {
        // Hidden alike, two equal operands would still be equal, and Infinity - Infinity would be folded to 0.
        operand = is_last && !operand.is_constant() ? -builtins::hidden(routines, -std::move(operand))
                                                    : builtins::hidden(routines, std::move(operand));
      }
    }
  });
}

}  // namespace

void pin_arithmetic(Routines& routines) {
  Module& module = routines.module;
  for (Function* function : functions_from(module.entry)) {
    if (module.target.misfolds_conversions) hide_conversions(routines, *function);
    module.target.has_precise() ? use_precise(module, *function) : hide_operands(routines, *function);
  }
}

}  // namespace kernelc::passes
