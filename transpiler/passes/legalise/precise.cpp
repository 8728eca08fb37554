#include "passes/legalise/precise.hpp"

#include "ir/rewrite.hpp"
#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes {

using namespace ir;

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

/// NVIDIA's driver folds a negation or a clamp into a conversion to or from a double, and then cannot assemble that.
void hide_conversions(Routines& routines, Function& function) {
  for_each_expr(function.body, [&](Expr& e) {
    if (e.op != Op::convert) return;
    Expr& operand = e.args[0];
    const bool is_given = operand.op == Op::load && !operand.variable->is_private();
    if (is_given || operand.type == Type::boolean ||
        (e.type != Type::f64 && (operand.type != Type::f64 || e.type != Type::f32)))
      return;
    operand = builtins::hidden(routines, std::move(operand));
    if (e.type == Type::f32) e = builtins::hidden(routines, std::move(e));
  });
}

/// A value straight from memory is no sum that the driver could take apart.
class MemoryReads {
 public:
  explicit MemoryReads(const std::vector<Function*>& functions) {
    for (const Function* function : functions) {
      computed_.insert(function->parameters.begin(), function->parameters.end());
      for_each_stmt(function->body, [&](const Stmt& stmt) {
        if (stmt.assigns() && !is_read(stmt.value)) computed_.insert(stmt.target.variable);
      });
    }
  }

  [[nodiscard]] bool includes(const Expr& e) const {
    if (e.op == Op::lane) return includes(e.args[0]);
    return is_read(e) || (e.is_scalar_load() && e.variable->is_private() && !computed_.contains(e.variable));
  }

 private:
  static bool is_read(const Expr& e) { return e.op == Op::load && !e.args.empty() && !e.variable->is_private(); }

  VariableSet computed_;
};

bool is_negative_term(const Expr& e) { return e.op == Op::negate || (e.is_constant() && e.value < 0); }

// Hidden alike, two equal operands would still be equal, and Infinity - Infinity would be folded to 0, or 0 / 0 to 1.
// So the second is hidden with its sign changed.
void hide_operands(Routines& routines, const MemoryReads& reads, Function& function) {
  const auto hide = [&](Expr& e) { e = builtins::hidden(routines, std::move(e)); };
  for_each_expr(function.body, [&](Expr& e) {
    if (!is_arithmetic(e)) return;
    Expr& first = e.args.front();
    Expr& last = e.args.back();
    if (e.op == Op::subtract || (e.op == Op::divide && !first.is_constant() && !last.is_constant())) {
      if (!reads.includes(first) && !first.is_constant()) hide(first);
      last = builtins::hidden(routines, -std::move(last));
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

void make_precise(Routines& routines) {
  Module& module = routines.module;
  const auto functions = functions_from(module.entry);
  const MemoryReads reads(functions);
  for (Function* function : functions) {
    if (module.target.quirks.misfolds_conversions) hide_conversions(routines, *function);
    module.target.has_precise() ? use_precise(module, *function) : hide_operands(routines, reads, *function);
  }
}

}  // namespace kernelc::passes
