// Rewrites what one dialect lacks, other than in its numbers. GLSL has only some of the atomics. WGSL refuses a
// constant that is not finite, and has no `?:`: its select() evaluates both arms, so one with a costly or faulting arm
// branches.
//
//   Atomics.sub(a, i, n)    →  Atomics.add(a, i, 0 - n)
//   Infinity                →  fromBits(0x7f800000)
//   v = c ? costly(x) : 0   →  if (c) { v = costly(x) } else { v = 0 }
#include <bit>
#include <cmath>

#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

constexpr std::size_t largest_cheap_function = 40;

void rewrite_atomic(Expr& e, Dialect dialect) {
  const auto become = [&](Atomic kind) { e.value = static_cast<double>(kind); };
  switch (atomic_kind(e)) {
    case Atomic::sub: e.args[1] = 0 - std::move(e.args[1]); return become(Atomic::add);
    case Atomic::load: e.args.push_back(constant(e.type, 0)); return become(Atomic::or_);
    case Atomic::store:
      if (dialect != Dialect::wgsl) return become(Atomic::exchange);
      e.type = Type::none;
      return;
    default: return;
  }
}

std::uint32_t bits_of(double value) { return std::bit_cast<std::uint32_t>(static_cast<float>(value)); }

Expr from_bits(Routines& routines, Expr bits) {
  return routines.call("fromBits", Type::f32, {{"bits", std::move(bits)}}, [&](Builder& code, const auto& p) {
    code.give(bitcast(Type::f32, p[0] | code.module.hidden_zero()));
  });
}

void fit_wgsl(Routines& routines) {
  std::unordered_set<const Function*> costly;
  const auto calls_costly = [&](const Expr& root) {
    return any_node(root, [&](const Expr& e) { return costly.contains(e.callee); });
  };
  for (Function* function : functions_from(routines.module.entry)) {
    for_each_expr(function->body, [&](Expr& e) {
      // WGSL works out literals in unbounded integers, and refuses `u32(-5)` and a sum that wraps.
      if (is_word(e.type) && !e.args.empty() && std::ranges::all_of(e.args, &Expr::is_constant))
        e = simplified(std::move(e));
      if (e.is_constant() && e.type == Type::f32 && !std::isfinite(e.value))
        e = from_bits(routines, word(bits_of(e.value)));
      if (e.op != Op::load || e.variable->space != AddressSpace::table || e.type != Type::f32) return;
      Variable& table = *e.variable;
      if (table.type == Type::f32 &&
          std::ranges::any_of(table.data, [](double v) { return !std::isfinite(static_cast<float>(v)); })) {
        std::ranges::transform(table.data, table.data.begin(), bits_of);
        table.type = Type::u32;
      }
      if (table.type == Type::u32) e = from_bits(routines, element(&table, std::move(e.args[0])));
    });
    hoist(routines.module, function->body, [&](const Expr& e, HoistContext /*context*/) {
      return e.op == Op::select && (calls_costly(e.args[1]) || calls_costly(e.args[2]));
    });
    const auto is_costly = [&](const Stmt& stmt) {
      return stmt.kind == Stmt::Kind::loop || has_effect(stmt.value) || calls_costly(stmt.value);
    };
    if (size_of(function->body) > largest_cheap_function || any_stmt(function->body, is_costly))
      costly.insert(function);
  }
}

}  // namespace

void fit_dialect(Routines& routines) {
  for_each_expr(routines.module.entry, [&](Expr& e) {
    if (e.op == Op::atomic) rewrite_atomic(e, routines.module.target.dialect);
  });
  if (routines.module.target.dialect == Dialect::wgsl) fit_wgsl(routines);
}

}  // namespace kernelc::passes
