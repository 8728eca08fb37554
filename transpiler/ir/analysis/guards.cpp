#include "ir/analysis/guards.hpp"

namespace kernelc::ir {
namespace {

bool is_exact_whole(const Expr& e) {
  return e.fact.has_range() && e.fact.is_integral() && e.fact.within(-f64_whole_max, f64_whole_max);
}

class GuardFinder {
 public:
  GuardFinder(Function* kernel, const std::function<bool(const Stmt&)>& is_wanted)
      : definitions_(kernel), is_wanted_(is_wanted) {
    walk(kernel->body, {});
  }

  std::unordered_map<const Stmt*, Guards> found;

 private:
  /// A number that equals `value` modulo `modulus`, which is 0 where it is that number itself.
  struct Residue {
    const Expr* value;
    double modulus = 0;
  };

  void walk(const Block& block, Guards guards) {
    for (const Stmt& stmt : block) {
      if (is_wanted_(stmt)) found[&stmt] = guards;
      for_each_own_node(stmt, [&](const Expr& e) {
        if (e.op == Op::call) walk(e.callee->body, guards);
      });
      const bool branches = stmt.kind == Stmt::Kind::if_;
      if (!stmt.body.empty()) walk(stmt.body, branches ? with(guards, stmt.value, true) : guards);
      if (!stmt.other.empty()) walk(stmt.other, branches ? with(guards, stmt.value, false) : guards);
      if (branches && !falls_through(stmt.body)) guards = with(std::move(guards), stmt.value, false);
      if (branches && !falls_through(stmt.other)) guards = with(std::move(guards), stmt.value, true);
    }
  }

  /// Adds what follows where the condition holds, or where it does not.
  [[nodiscard]] Guards with(Guards guards, const Expr& condition, bool holds) const {
    const Expr& test = definitions_.origin_of(condition);
    if (test.op == Op::not_) return with(std::move(guards), test.args[0], !holds);
    if (test.op == (holds ? Op::and_ : Op::or_))
      return with(with(std::move(guards), test.args[0], holds), test.args[1], holds);
    if (test.op != Op::truthy && !has(test.op, trait::comparison)) return guards;
    if (!std::ranges::all_of(test.args, is_exact_whole)) return guards;

    const Expr* left = &test.args.front();
    const Expr* right = test.op == Op::truthy ? nullptr : &test.args.back();
    if (test.op == Op::truthy || test.op == Op::equal || test.op == Op::not_equal) {
      guards.push_back(holds == (test.op == Op::equal) ? equality(left, right) : inequality(left, right));
      return guards;
    }
    if (holds == (test.op == Op::less || test.op == Op::less_equal)) std::swap(left, right);
    const bool is_strict = holds == (test.op == Op::less || test.op == Op::greater);
    guards.push_back({Guard::Kind::at_least_zero, left, right, is_strict ? -1.0 : 0.0});
    return guards;
  }

  [[nodiscard]] Guard equality(const Expr* left, const Expr* right) const {
    const Residue a = residue_of(left);
    const Residue b = residue_of(right);
    const double modulus = a.modulus != 0 ? a.modulus : b.modulus;
    if (modulus == 0) return {Guard::Kind::zero, left, right};
    return {Guard::Kind::multiple, a.value, b.modulus == modulus ? b.value : right, 0, modulus};
  }

  /// Two numbers that differ, and by no more than 1, have an odd difference.
  [[nodiscard]] Guard inequality(const Expr* left, const Expr* right) const {
    const Fact other = right != nullptr ? right->fact : Fact::of(0);
    Guard parity = equality(left, right);
    parity.offset = 1;
    const bool is_parity = parity.modulus == 2 && left->fact.high - other.low <= 1 && other.high - left->fact.low <= 1;
    return is_parity ? parity : Guard{Guard::Kind::not_zero, left, right};
  }

  /// Looks into `n % 3` and `n & 1`.
  [[nodiscard]] Residue residue_of(const Expr* side) const {
    if (side == nullptr) return {side};
    const Expr& e = definitions_.origin_of(*side);
    if (e.op != Op::remainder && e.op != Op::bit_and) return {side};
    if (!std::ranges::all_of(e.args, is_exact_whole) || !e.args[1].fact.is_constant()) return {side};
    const double modulus = e.args[1].fact.low + (e.op == Op::bit_and ? 1 : 0);
    const bool is_period = modulus >= 2 && modulus <= i32_max && (e.op == Op::remainder || is_power_of_two(modulus));
    return is_period ? Residue{&e.args.front(), modulus} : Residue{side};
  }

  Definitions definitions_;
  const std::function<bool(const Stmt&)>& is_wanted_;
};

}  // namespace

std::unordered_map<const Stmt*, Guards> find_guards(Function* kernel,
                                                    const std::function<bool(const Stmt&)>& is_wanted) {
  return GuardFinder(kernel, is_wanted).found;
}

}  // namespace kernelc::ir
