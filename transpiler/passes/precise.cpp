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

void use_precise(Module& module, Function& function) {
  hoist(module, function.body,
        [](const Expr& e, HoistContext context) { return is_arithmetic(e) && !context.is_assigned; });
  for_each_stmt(function.body, [](Stmt& stmt) {
    if (stmt.assigns() && any_node(stmt.value, is_arithmetic)) stmt.target.variable->is_precise = true;
  });
}

/// NVIDIA's driver regroups and fuses doubles, precise or not.
void hide_doubles(Routines& routines, Function& function) {
  for_each_expr(function.body, [&](Expr& e) {
    if (!is_arithmetic(e) || e.type != Type::f64) return;
    for (Expr& operand : e.args) {
      const bool may_be_arithmetic =
          operand.op == Op::load ? operand.variable->is_private() : !operand.is_constant() && operand.op != Op::convert;
      if (may_be_arithmetic) operand = builtins::hidden(routines, std::move(operand));
    }
  });
}

void hide_operands(Routines& routines, Function& function) {
  for_each_expr(function.body, [&](Expr& e) {
    if (!is_arithmetic(e)) return;
    if (e.op == Op::subtract && !e.args[0].is_constant() && same_code(e.args[0], e.args[1])) {
      // Hidden alike, the two would still be equal, and Infinity - Infinity would be folded to 0.
      e.args[0] = builtins::hidden(routines, std::move(e.args[0]));
      e.args[1] = -builtins::hidden(routines, -std::move(e.args[1]));
      return;
    }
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
        operand = builtins::hidden(routines, std::move(operand));
      }
    }
  });
}

}  // namespace

void pin_arithmetic(Routines& routines) {
  Module& module = routines.module;
  for (Function* function : functions_from(module.entry)) {
    if (!module.target.software) hide_doubles(routines, *function);
    module.target.has_precise() ? use_precise(module, *function) : hide_operands(routines, *function);
  }
}

}  // namespace kernelc::passes
