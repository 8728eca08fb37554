#include "passes/cleanup/prune.hpp"

#include <cmath>

#include "ir/analysis/transfer.hpp"
#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// The operand that a min, max or abs always gives.
std::optional<std::size_t> winner(const Expr& e) {
  if (e.op == Op::abs && e.args[0].fact.low >= 0) return 0;
  if (e.op != Op::min && e.op != Op::max) return std::nullopt;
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
  e = std::move(e.args[0]) - periods * b.low;
  e.fact = fact;
}

/// A read of integers has a wider type only for its guard to give NaN. With no guard, it is a word like any other.
void read_as_word(Expr& read) {
  const Type wider = std::exchange(read.type, read.variable->type);
  read.fact.may_be_nan = false;
  read = convert(wider, std::move(read));
}

class Pruner {
 public:
  Pruner(Module& module, bool folds_integers)
      : module_(module), folds_indices_(folds_integers), folds_integers_(folds_integers) {}

  void prune(Block& block) {
    Block out;
    out.reserve(block.size());
    for (Stmt& stmt : block) {
      if (!stmt.is_reached) break;
      for_each_operand(stmt, [&](Expr& root) { prune(root); });
      if (!stmt.target.args.empty()) stmt.target.is_inside = is_inside(module_, stmt.target);
      if (stmt.kind == Stmt::Kind::loop && stmt.value.is(0)) continue;
      const bool is_decided = stmt.kind == Stmt::Kind::if_ && stmt.value.is_constant();
      prune(stmt.body);
      prune(stmt.other);
      if (is_decided) {
        append(out, std::move(stmt.value.is(1) ? stmt.body : stmt.other));
      } else {
        out.push_back(std::move(stmt));
      }
    }
    block = std::move(out);
  }

 private:
  void prune(Expr& e) {
    const bool is_foldable = e.type == Type::boolean || (folds_integers_ && is_word(e.type));
    if (is_foldable && e.fact.is_constant() && !has_effect(e) && e.op != Op::array && e.op != Op::fill) {
      e = constant(e.type, e.fact.low);
      return;
    }
    // No new constant may reach float arithmetic: the driver would fold it, and round otherwise than the GPU does.
    const bool folded = folds_integers_;
    if (e.op == Op::convert && is_float(e.type)) folds_integers_ = false;
    if (e.op == Op::load) folds_integers_ = folds_indices_;
    for (Expr& arg : e.args) prune(arg);
    folds_integers_ = folded;
    if (e.op == Op::load || e.op == Op::atomic) e.is_inside = is_inside(module_, e);
    if (e.op == Op::load && e.is_inside && is_word(e.variable->type) && e.type != Type::number && !is_word(e.type))
      return read_as_word(e);
    if (e.op == Op::remainder) simplify_remainder(e);
    if (const auto side = winner(e)) {
      e = Expr(std::move(e.args[*side]));
    } else if (is_lazy(e.op) || folds_integers_) {
      e = simplified(std::move(e));
    }
  }

  Module& module_;
  bool folds_indices_;
  bool folds_integers_;  ///< At this point of an expression.
};

}  // namespace

void prune(Module& module, Function& root, bool folds_integers) {
  Pruner pruner(module, folds_integers);
  for (Function* function : functions_from(&root)) pruner.prune(function->body);
}

}  // namespace kernelc::passes
