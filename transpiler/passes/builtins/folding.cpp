#include "passes/builtins/folding.hpp"

#include <cfloat>
#include <unordered_map>

#include "passes/builtins/library.hpp"

namespace kernelc::passes::builtins {

using namespace ir;

namespace {

const Variable* source_of(const Expr& e) { return e.op == Op::call ? e.callee->result : e.variable; }
bool is_external(const Variable& variable) { return !variable.is_private() && variable.storage != Storage::table; }

/// The hardware approximates these, so a driver that folded one would get other bits.
bool is_approximate(Op op) { return op == Op::divide || op == Op::power || (op >= Op::sqrt && op <= Op::atanh); }

}  // namespace

RunTimeValues::RunTimeValues(const std::vector<Function*>& functions) {
  std::unordered_map<const Variable*, std::vector<const Variable*>> flows;
  std::vector<const Variable*> work;
  const auto add_flow = [&](const Expr& value, const Variable* target) {
    for_each_node(value, [&](const Expr& e) {
      const Variable* source = source_of(e);
      if (e.op == Op::random || (source != nullptr && is_external(*source))) {
        work.push_back(target);
      } else if (source != nullptr) {
        flows[source].push_back(target);
      }
    });
  };
  for (const Function* function : functions) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      const Variable* target = stmt.kind == Stmt::Kind::return_ ? function->result : stmt.target.variable;
      if (target != nullptr) add_flow(stmt.value, target);
    });
    for_each_expr(function->body, [&](const Expr& e) {
      for (std::size_t i = 0; e.op == Op::call && i < e.args.size(); ++i) add_flow(e.args[i], e.callee->parameters[i]);
    });
  }
  while (!work.empty()) {
    const Variable* next = work.back();
    work.pop_back();
    if (reached_.insert(next).second) work.insert(work.end(), flows[next].begin(), flows[next].end());
  }
}

bool RunTimeValues::includes(const Expr& value) const {
  return any_node(value, [&](const Expr& e) {
    const Variable* source = source_of(e);
    return source != nullptr && (is_external(*source) || reached_.contains(source));
  });
}

void hide_from_folding(Routines& r, const RunTimeValues& run_time, Expr& e) {
  if (!is_float(e.type)) return;
  // NVIDIA's driver turns a clamp to 0..1 into a modifier that its instructions on doubles do not have.
  for (Expr& bound : e.args) {
    if (e.type == Type::f64 && e.op == Op::max && bound.fact.is(0)) bound = hidden(r, std::move(bound));
  }
  const bool is_rough = is_approximate(e.op) && !(e.op == Op::divide && r.module.target.exact_division);
  const bool divides = e.op == Op::divide || is_whole_quotient(e.op);
  const bool has_factors = e.op == Op::multiply || e.op == Op::fma || divides;
  for (std::size_t i = 0; i < std::min<std::size_t>(e.args.size(), 2) && (is_rough || has_factors); ++i) {
    Expr& operand = e.args[i];
    // A literal is folded under every schedule alike.
    const bool rounds_otherwise = is_rough && !operand.is_constant() && (i == 1 || e.op != Op::divide);
    // Even in precise arithmetic, a driver takes 0 × NaN for 0.
    const bool loses_nan =
        has_factors && operand.fact.contains(0) && (divides || !e.args[1 - i].fact.within(-FLT_MAX, FLT_MAX));
    // A driver finds zeros in integer code that our ranges do not. Beside a division, or on a CPU, hiding costs little.
    const bool may_be_seen =
        operand.fact.is(0) || (operand.fact.is_integral() && (divides || r.module.target.software));
    if ((loses_nan && may_be_seen) || ((rounds_otherwise || loses_nan) && !run_time.includes(operand))) {
      operand = hidden(r, std::move(operand));
    }
  }
}

}  // namespace kernelc::passes::builtins
