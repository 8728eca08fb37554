// Some recurrences end with the same bits whatever the order of their turns: a maximum, a sum of whole numbers, or a
// search for the best element. Each lane can then run such a recurrence on its own turns, and only the lanes' results
// need to be combined.
//
//   before: if (v > best) { best = v; at = k }
//   after:  each lane:  if (v > ownBest) { ownBest = v; ownAt = k; ownTurn = k }
//           combined:   if (ownBest > best || (ownBest == best && ownTurn < turn)) { best = ownBest; at = ownAt; ... }
#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

/// Whether `total op term` rounds nothing, however the terms are grouped.
bool is_exact_fold(const Expr& step, const Expr& term, int turns) {
  if (step.op == Op::min || step.op == Op::max) return true;
  if (is_word(step.type))
    return step.op == Op::add || step.op == Op::bit_and || step.op == Op::bit_or || step.op == Op::bit_xor;
  const double most = step.fact.magnitude() + term.fact.magnitude() * turns;
  return step.op == Op::add && is_float(step.type) && step.fact.is_integral() && term.fact.is_integral() &&
         most <= (step.type == Type::f32 ? f32_whole_max : f64_whole_max);
}

/// `v = c ? t : v` and `v = c ? v + 1 : v` are branches too.
Stmt as_branch(Stmt stmt) {
  if (!stmt.assigns() || stmt.value.op != Op::select || !same_code(stmt.value.args[2], stmt.target)) return stmt;
  return branch(stmt.value.args[0], block_of(assignment(stmt.target, stmt.value.args[1])));
}

class Reorderer {
 public:
  Reorderer(Module& module, const SplitLoop& loop, const Counted& counted)
      : module_(module), counted_(counted), totals_(writes_of(loop.recurrence)) {}

  /// For each statement of the recurrence. Returns false if its order may matter.
  bool add(const Stmt& original) {
    Stmt stmt = as_branch(original);
    const bool is_search = stmt.kind == Stmt::Kind::if_ && reads_any(stmt.value, totals_);
    if (!(is_search ? add_search(stmt) : add_folds(stmt))) return false;
    for_each_mention(std::span(&stmt, 1), [&](Expr& e) {
      if (own_.contains(e.variable)) e = load(own_.at(e.variable));
    });
    result.step.push_back(std::move(stmt));
    return true;
  }

  LaneRecurrence result;

 private:
  /// Gives each lane its own copy of a total. Each total may be set in only one place.
  std::optional<Expr> own_copy(Variable* total, Expr start) {
    if (total->rank() > 0 || own_.contains(total)) return std::nullopt;
    Expr own = Builder(module_, result.start).var(total->name, std::move(start));
    own_[total] = own.variable;
    result.combination.passed.push_back(own.variable);
    result.combination.state.push_back(total);
    return own;
  }

  /// `total = total op term`, perhaps under conditions that no total has a part in.
  bool add_folds(Stmt& stmt) {
    const auto all_fold = [&](Block& arm) { return std::ranges::all_of(arm, [&](Stmt& s) { return add_folds(s); }); };
    if (stmt.kind == Stmt::Kind::if_)
      return !reads_any(stmt.value, totals_) && all_fold(stmt.body) && all_fold(stmt.other);
    Expr& step = stmt.value;
    if (!stmt.assigns() || step.args.size() != 2) return false;
    const std::size_t side = same_code(step.args[0], stmt.target) ? 0 : 1;
    const Expr& term = step.args[1 - side];
    if (!same_code(step.args[side], stmt.target) || reads_any(term, totals_) ||
        !is_exact_fold(step, term, counted_.turns))
      return false;
    // A minimum is the same with its start counted again. A sum is not, so each lane's starts from -0, which changes no
    // number that it is added to.
    const bool counts_once = step.op == Op::add || step.op == Op::bit_xor;
    const Expr total = load(stmt.target.variable);
    const auto own = own_copy(total.variable, counts_once ? constant(total.type, -0.0) : total);
    if (!own) return false;
    step.fact = fact_of(step.type);
    result.combination.recurrence.push_back(assignment(total, apply(step.op, total, *own)));
    return true;
  }

  /// `if (term > best) { best = term; ... }`, with any ordering. Of equal terms, `>` keeps the first and `>=` the last,
  /// so each lane also notes the turn of its best.
  bool add_search(Stmt& stmt) {
    const Expr& test = stmt.value;
    if (!is_comparison(test.op) || test.op == Op::equal || test.op == Op::not_equal || !stmt.other.empty())
      return false;
    const bool is_mirrored = reads_any(test.args[0], totals_);
    const Op relation = is_mirrored ? mirrored(test.op) : test.op;
    const Expr& term = test.args[is_mirrored ? 1 : 0];
    const Expr& best = test.args[is_mirrored ? 0 : 1];
    const auto keeps_term = [&](const Stmt& s) { return same_code(s.target, best) && same_code(s.value, term); };
    if (std::ranges::none_of(stmt.body, keeps_term)) return false;

    const Expr turn = Builder(module_, result.start).var("bestTurn", integer(-1));
    stmt.body.push_back(assignment(turn, load(counted_.counter)));
    Block takes_own;
    for (const Stmt& kept : stmt.body) {
      if (!kept.assigns() || reads_any(kept.value, totals_)) return false;
      const auto own = own_copy(kept.target.variable, load(kept.target.variable));
      if (!own) return false;
      takes_own.push_back(assignment(kept.target.variable, *own));
    }
    const Expr total = load(best.variable);
    const Expr own = load(own_.at(best.variable));
    const Expr own_turn = load(own_.at(turn.variable));
    const bool seeks_least = relation == Op::less || relation == Op::less_equal;
    const bool keeps_first = relation == Op::less || relation == Op::greater;
    const Expr wins = (seeks_least ? own < total : own > total) ||
                      (equal(own, total) && (keeps_first ? own_turn < turn : own_turn > turn));
    result.combination.recurrence.push_back(branch(wins, std::move(takes_own)));
    return true;
  }

  Module& module_;
  Counted counted_;
  VariableSet totals_;
  std::unordered_map<const Variable*, Variable*> own_;
};

}  // namespace

std::optional<LaneRecurrence> reorder(Module& module, const SplitLoop& loop, const Counted& counted) {
  Reorderer reorderer(module, loop, counted);
  if (!std::ranges::all_of(loop.recurrence, [&](const Stmt& stmt) { return reorderer.add(stmt); })) return std::nullopt;
  return std::move(reorderer.result);
}

}  // namespace kernelc::passes
