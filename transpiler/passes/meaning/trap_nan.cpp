// With Signature::traps_nan, each operation that may give NaN is tested. A run keeps its first fault, so that is where
// the NaN came from, and not where it went.
//
//   before: y = sqrt(x) * 2
//   after:  t = sqrt(x); if (is_nan(t)) fault; y = t * 2
#include <set>

#include "ir/rewrite.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

bool may_give_nan(const Expr& e) { return is_float(e.type) && e.fact.may_be_nan && e.span.known(); }
bool computes(const Expr& e) {
  return !has(e.op, trait::structural | trait::lazy) && e.op != Op::convert && !e.args.empty();
}

/// A read outside an array makes a NaN too, unless the kernel is only asking whether there is an element.
void find_outside_reads(const Expr& e, std::set<Span>& reads, bool is_tested) {
  if (is_guarded_read(e) && may_give_nan(e) && !is_tested) reads.insert(e.span);
  for (const Expr& operand : e.args) find_outside_reads(operand, reads, e.type == Type::boolean);
}

Expr is_outside(Module& module, const Expr& read) {
  Expr outside = boolean(false);
  for (int axis = 0; axis < read.variable->rank(); ++axis)
    outside = std::move(outside) || read.args[axis] < 0 || read.args[axis] >= module.length(*read.variable, axis);
  return outside;
}

}  // namespace

void trap_nan(Module& module) {
  if (!module.signature.traps_nan) return;
  VariableSet tested;
  for_each_expr(module.kernel, [&](const Expr& e) {
    if ((e.op == Op::truthy || e.op == Op::is_nan || e.op == Op::is_finite) && e.args[0].is_scalar_load())
      tested.insert(e.args[0].variable);
  });
  std::set<Span> reads;
  for_each_stmt(module.kernel, [&](const Stmt& stmt) {
    if (module.signature.bounds == Bounds::nan && !module.tracks_absence)
      find_outside_reads(stmt.value, reads, tested.contains(stmt.target.variable));
  });
  const auto is_read = [&](const Expr& e) { return is_guarded_read(e) && reads.contains(e.span); };
  const auto is_trapped = [&](const Expr& e) { return is_read(e) || (computes(e) && may_give_nan(e)); };
  for (Function* function : functions_from(module.kernel)) {
    // The tests repeat the operands, and a function may have only one call.
    hoist(module, function->body,
          [&](const Expr& e, HoistContext context) { return is_trapped(e) || (e.op == Op::call && !context.is_root); });
    rewrite(function->body, [&](Stmt& stmt, Block& out) {
      Builder code(module, out);
      code.add(stmt);
      const Expr& value = stmt.value;
      if (!stmt.assigns() || !is_trapped(value)) return;
      if (is_read(value)) {
        return code.when(is_outside(module, value), [&] {
          code.fail(value.span, "this read lies outside its array, and so gives NaN", "test the index first");
        });
      }
      Expr is_given = boolean(false);
      for (const Expr& operand : value.args) {
        if (is_float(operand.type) && operand.fact.may_be_nan)
          is_given = std::move(is_given) || apply(Op::is_nan, operand);
      }
      code.when(apply(Op::is_nan, stmt.target), [&] {
        code.when(
            std::move(is_given),
            [&] {
              code.fail(value.span, "this is the first to compute with a NaN",
                        "no operation made it: look in the arguments, and for undefined");
            },
            [&] { code.fail(value.span, "this makes the first NaN", "log its operands, with console.log"); });
      });
    });
  }
}

}  // namespace kernelc::passes
