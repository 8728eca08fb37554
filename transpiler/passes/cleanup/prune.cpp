// Acts on the facts of analyse_ranges(): drops code that cannot run, tests whose answer is known and clamps that
// cannot bite, and marks the reads that need no guard.
//
//   before: if (x < 0) { ... }; a[max(x, 0)]        with x a thread coordinate
//   after:  a[x]
#include "ir/analysis/transfer.hpp"
#include "passes/cleanup/cleanup.hpp"

namespace kernelc::passes {
namespace {

/// The operand that a min, max or abs always gives.
std::optional<std::size_t> winner(const Expr& e) {
  if (e.op == Op::abs && e.args[0].fact.low >= 0 && !may_be_negative_zero(e.args[0])) return 0;
  if ((e.op != Op::min && e.op != Op::max) || may_be_opposite_zeros(e.args[0], e.args[1])) return std::nullopt;
  for (const std::size_t side : {0U, 1U}) {
    const Fact& mine = e.args[side].fact;
    const Fact& other = e.args[1 - side].fact;
    if (other.may_be_nan || !mine.has_range() || mine.grain != e.fact.grain) continue;
    if (e.op == Op::min ? mine.high <= other.low : mine.low >= other.high) return side;
  }
  return std::nullopt;
}

/// An integer remainder whose dividend stays within one period is a subtraction.
void simplify_remainder(Expr& e) {
  const Fact& a = e.args[0].fact;
  const Fact& b = e.args[1].fact;
  if (!is_word(e.type) || a.low < 0 || !b.is_constant() || b.low < 1) return;
  const double periods = std::floor(a.low / b.low);
  if (periods != std::floor(a.high / b.low)) return;
  const Fact fact = Fact::whole(a.low - periods * b.low, a.high - periods * b.low);
  e = with_fact(std::move(e.args[0]) - periods * b.low, fact);
}

/// A read of integers has a wider type only for its guard to give NaN. With no guard, it is a word like any other.
void read_as_word(Expr& read) {
  const Type wider = std::exchange(read.type, read.variable->type);
  read.fact.may_be_nan = false;
  read = convert(wider, std::move(read));
}

/// The same sums and products in i32s, if they are of i32s and no step can round.
std::optional<Expr> in_integers(const Expr& e) {
  const double exact = e.type == Type::f32 ? f32_whole_max : i32_max;
  if ((!is_float(e.type) && e.type != Type::u32) || !e.fact.is_integral() || e.fact.may_be_nan ||
      e.fact.magnitude() >= exact)
    return std::nullopt;
  if (e.is_constant()) return constant(Type::i32, e.value);
  if (e.op == Op::convert) return e.args[0].type == Type::i32 ? std::optional(e.args[0]) : std::nullopt;
  const bool is_fused = e.op == Op::fma && e.args[0].fact.magnitude() * e.args[1].fact.magnitude() < exact;
  if (!is_fused && !is_sum(e.op) && e.op != Op::multiply) return std::nullopt;
  std::vector<Expr> args;
  for (const Expr& arg : e.args) {
    auto whole = in_integers(arg);
    if (!whole) return std::nullopt;
    args.push_back(std::move(*whole));
  }
  return with_fact(is_fused ? args[0] * args[1] + args[2] : make(e.op, Type::i32, std::move(args)), e.fact);
}

struct Pruner {
  void prune(Block& block) const {
    for (Stmt& stmt : std::exchange(block, {})) {
      if (!stmt.is_reached) break;
      for_each_operand(stmt, [&](Expr& root) { prune(root, folds_integers); });
      if (!stmt.target.args.empty()) stmt.target.is_inside = is_inside(module, stmt.target);
      if (is_loop(stmt) && stmt.value.is(0)) continue;
      prune(stmt.body);
      prune(stmt.other);
      if (stmt.kind == Stmt::Kind::if_ && stmt.value.is_constant()) {
        append(block, std::move(stmt.value.is(1) ? stmt.body : stmt.other));
      } else {
        block.push_back(std::move(stmt));
      }
    }
  }

  void prune(Expr& e, bool folds_here) const {
    // An index that might have been huge is a float or a u32, but a tuned shader knows its sizes.
    if (e.op == Op::to_index && folds_here) {
      if (auto index = in_integers(e.args[0])) e = std::move(*index);
    }
    const bool is_foldable = e.type == Type::boolean || (folds_here && is_word(e.type));
    if (is_foldable && e.fact.is_constant() && !has_effect(e) && !is_whole_array(e)) {
      e = constant(e.type, e.fact.low);
      return;
    }
    // No new constant may reach float arithmetic: the driver would fold it, and round otherwise than the GPU does.
    const bool makes_float = e.op == Op::convert && is_float(e.type);
    for (Expr& arg : e.args) prune(arg, e.op == Op::load ? folds_integers : folds_here && !makes_float);
    if (e.op == Op::load || e.op == Op::atomic) e.is_inside = is_inside(module, e);
    if (e.op == Op::load && e.is_inside && is_word(e.variable->type) && e.type != Type::number && !is_word(e.type))
      return read_as_word(e);
    if (e.op == Op::remainder) simplify_remainder(e);
    if (const auto side = winner(e)) {
      e = Expr(std::move(e.args[*side]));
    } else if (is_lazy(e.op) || folds_here) {
      e = simplified(std::move(e));
    }
  }

  Module& module;
  bool folds_integers;
};

}  // namespace

void prune(Module& module, Function& root, bool folds_integers) {
  for (Function* function : functions_from(&root)) Pruner{module, folds_integers}.prune(function->body);
}

}  // namespace kernelc::passes
