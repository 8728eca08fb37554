// Every driver regroups and contracts float arithmetic: it turns (1 + 1e8) - 1e8 into 1.
//
// GLSL 4 can forbid that, but only for what is assigned to a `precise` variable, so all arithmetic is made to be:
//
//   before: if (u * u > limit)
//   after:  precise float value = u * u; if (value > limit)
//
// The other dialects cannot. There, the operands of a subtraction or a division are hidden from the driver. So is a sum
// that is compared, or else `x + y == x` becomes `y == 0`, which is false where y is too small to change x.
#include "ir/analysis/definitions.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

bool is_arithmetic(const Expr& e) { return is_float(e.type) && has(e.op, trait::basic); }

/// Mesa rounds a double by subtracting its fraction, and may regroup that too: `floor(x) == x` then fails at Infinity.
bool needs_precise(const Expr& e) { return is_arithmetic(e) || (e.type == Type::f64 && is_rounding(e.op)); }

void use_precise(Module& module, Function& function) {
  hoist(module, function.body,
        [](const Expr& e, HoistContext context) { return needs_precise(e) && !context.is_assigned; });
  for_each_stmt(function.body, [](Stmt& stmt) {
    if (stmt.assigns() && any_node(stmt.value, needs_precise)) stmt.target.variable->is_precise = true;
  });
}

bool is_memory_read(const Expr& e) { return e.op == Op::load && !e.args.empty() && !e.variable->is_private(); }

/// A value straight from memory is no sum that the driver could take apart.
bool is_from_memory(const Expr& e, const Definitions& definitions) {
  if (e.op == Op::lane) return is_from_memory(e.args[0], definitions);
  if (!e.is_scalar_load() || !e.variable->is_private()) return is_memory_read(e);
  const auto is_read = [](const Expr* value) { return is_memory_read(*value); };
  return e.variable->space != AddressSpace::parameter && std::ranges::all_of(definitions.of(e.variable), is_read);
}

/// Whether the value may be a sum with a term that cancels against `other`, once the driver has looked through names.
bool may_cancel(const Expr& e, const Expr& other, const Definitions& definitions, VariableSet& seen) {
  const auto is_constant = [&](const Expr& value) {
    if (!value.is_scalar_load() || !value.variable->is_private()) return value.is_constant();
    return std::ranges::all_of(definitions.of(value.variable), &Expr::is_constant);
  };
  const auto follow = [&](const Expr& value) { return may_cancel(value, other, definitions, seen); };
  if (!is_float(e.type) || other.is(0)) return false;
  if (is_sum(e.op) || e.op == Op::fma) return !is_constant(other) || std::ranges::any_of(e.args, is_constant);
  if (e.op == Op::select || e.op == Op::negate || e.op == Op::array) return std::ranges::any_of(e.args, follow);
  const Variable* name = e.op == Op::call ? e.callee->result : e.variable;
  return seen.insert(name).second &&
         std::ranges::any_of(definitions.of(name), [&](const Expr* value) { return follow(*value); });
}

bool is_negative_term(const Expr& e) { return e.op == Op::negate || (e.is_constant() && e.value < 0); }

// Hidden alike, two equal operands would still be equal, and Infinity - Infinity would be folded to 0, or 0 / 0 to 1.
// So the second is hidden with its sign changed.
void hide_operands(Routines& routines) {
  const Definitions definitions(routines.module.entry);
  const auto hide = [&](Expr& e) { e = hidden(routines, std::move(e)); };
  for_each_expr(routines.module.entry, [&](Expr& e) {
    for (const int side : {0, 1}) {
      VariableSet seen;
      if (is_comparison(e.op) && may_cancel(e.args[side], e.args[1 - side], definitions, seen)) hide(e.args[side]);
    }
    if (!is_arithmetic(e)) return;
    Expr& first = e.args.front();
    Expr& last = e.args.back();
    if (e.op == Op::subtract || (e.op == Op::divide && !first.is_constant() && !last.is_constant())) {
      if (!is_from_memory(first, definitions) && !first.is_constant()) hide(first);
      last = hidden(routines, -std::move(last));
      if (e.op == Op::subtract) {
        e.op = Op::add;
      } else {
        last = -std::move(last);
      }
      return;
    }
    // WGSL evaluates arithmetic on constants itself, and refuses a shader in which that overflows.
    const bool is_all_constant = std::ranges::all_of(e.args, &Expr::is_constant);
    if (e.op == Op::add && first.op == Op::negate) hide(first);
    if (is_all_constant || (e.op == Op::add && is_negative_term(last))) hide(last);
  });
}

}  // namespace

void forbid_regrouping(Routines& routines) {
  if (!routines.module.target.has_precise()) return hide_operands(routines);
  for (Function* function : functions_from(routines.module.entry)) use_precise(routines.module, *function);
}

}  // namespace kernelc::passes::quirks
