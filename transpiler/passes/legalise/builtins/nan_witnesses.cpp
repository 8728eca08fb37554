// Math.min and Math.max give NaN if either operand is NaN, and a GPU's own do not. The test takes longer than the
// operation, so where one feeds another, as in a clamp, a running maximum or a sorting network, they share one test.
// Each value on the way gets a witness, which is NaN exactly where the value should be. The sum of two magnitudes is
// such a witness, since it cannot cancel infinities, and a GPU adds while it compares.
//
//   before: loop { best = Math.min(best, v) }; result = best
//   after:  loop { best = min(best, v); witness = |witness| + |v| }; result = isnan(witness) ? NaN : best
#include <set>

#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes::builtins {
namespace {

constexpr Binary unless_nan("unlessNan", [](Routines& r, Builder& code, const Expr& value, const Expr& witness) {
  code.give(select(is_nan(r, witness), like(value, not_a_number), value));
});

bool is_doubtful_extreme(const Expr& e) {
  return (e.op == Op::min || e.op == Op::max) && is_float(e.type) &&
         (e.args[0].fact.may_be_nan || e.args[1].fact.may_be_nan);
}

/// The variables that carry one min or max to another, directly or through copies.
VariableSet find_carriers(const Block& code, const VariableSet& named_elsewhere) {
  const auto is_own = [&](const Expr& e) {
    return e.is_scalar_load() && e.variable->space == AddressSpace::local && !named_elsewhere.contains(e.variable);
  };
  VariableSet given;
  VariableSet taken;
  std::vector<const Stmt*> copies;
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (is_own(stmt.target) && is_doubtful_extreme(stmt.value)) given.insert(stmt.target.variable);
    if (is_own(stmt.target) && is_own(stmt.value)) copies.push_back(&stmt);
    for_each_own_expr(stmt, [&](const Expr& e) {
      for (const Expr& operand : e.args) {
        if (is_doubtful_extreme(e) && is_own(operand)) taken.insert(operand.variable);
      }
    });
  });
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Stmt* copy : copies) {
      if (given.contains(copy->value.variable) && given.insert(copy->target.variable).second) has_grown = true;
      if (taken.contains(copy->target.variable) && taken.insert(copy->value.variable).second) has_grown = true;
    }
  }
  std::erase_if(given, [&](const Variable* variable) { return !taken.contains(variable); });
  return given;
}

class Witnesses {
 public:
  explicit Witnesses(Routines& r) : r_(r) {}

  void share_in(Block& body, const VariableSet& named_elsewhere) {
    carriers_ = find_carriers(body, named_elsewhere);
    if (!any_expr(body, [&](const Expr& e) { return is_chained(e); })) return;
    hoist(r_.module, body, [&](const Expr& e, HoistContext context) { return is_chained(e) && !context.is_root; });
    carriers_ = find_carriers(body, named_elsewhere);  // Hoisting has named some more.
    visit(body);
  }

 private:
  /// `sources` numbers the values whose NaN it stands for. It has none if the value is never NaN.
  struct Witness {
    Expr value;
    std::set<int> sources;
  };

  [[nodiscard]] bool is_carrier(const Expr& e) const { return e.is_scalar_load() && carriers_.contains(e.variable); }

  [[nodiscard]] bool is_chained(const Expr& e) const {
    return is_doubtful_extreme(e) &&
           std::ranges::any_of(e.args, [&](const Expr& x) { return is_carrier(x) || is_doubtful_extreme(x); });
  }

  Expr witness_of(const Expr& carrier) {
    Variable*& witness = witnesses_[carrier.variable];
    if (witness == nullptr) witness = r_.module.add_mutable(carrier.variable->name + "Witness", carrier.type);
    return load(witness);
  }

  void visit(Block& block) {
    Block out;
    Builder code(r_.module, out);
    sources_.clear();
    for (Stmt& stmt : block) {
      for (Expr& index : stmt.target.args) restore_nan(index);
      if (stmt.assigns() && (is_carrier(stmt.target) || is_chained(stmt.value))) {
        assign(code, std::move(stmt));
        continue;
      }
      restore_nan(stmt.value);
      if (!stmt.assigns()) {
        visit(stmt.body);
        visit(stmt.other);
      }
      code.add(std::move(stmt));
    }
    sources_.clear();
    block = std::move(out);
  }

  void assign(Builder& code, Stmt stmt) {
    Witness witness = split(code, stmt.value);
    if (!is_carrier(stmt.target)) {
      stmt.value = unless_nan(r_, std::move(stmt.value), std::move(witness.value));
      return code.add(std::move(stmt));
    }
    // The value may still read the old witness, so that is set last.
    Expr name = witness_of(stmt.target);
    sources_[stmt.target.variable] = std::move(witness.sources);
    code.add(std::move(stmt));
    if (!same_code(name, witness.value)) code.set(std::move(name), std::move(witness.value));
  }

  /// Leaves `e` right wherever the witness that this returns is not NaN.
  Witness split(Builder& code, Expr& e) {
    if (is_doubtful_extreme(e)) {
      Witness first = split(code, e.args[0]);
      Witness second = split(code, e.args[1]);
      for (Expr& operand : e.args) operand.fact.may_be_nan = false;
      // Most of a sorting network's operands already share their sources.
      if (std::ranges::includes(first.sources, second.sources)) return first;
      if (std::ranges::includes(second.sources, first.sources)) return second;
      first.sources.merge(second.sources);
      return {abs(std::move(first.value)) + abs(std::move(second.value)), std::move(first.sources)};
    }
    if (is_carrier(e) && e.fact.may_be_nan) {
      const auto known = sources_.try_emplace(e.variable, std::set{++source_count_}).first;
      return {witness_of(e), known->second};
    }
    restore_nan(e);
    if (!e.fact.may_be_nan) return {like(e, 0), {}};
    // NVIDIA's driver may drop a constant NaN from a sum.
    const bool may_be_seen = !e.fact.has_range() || (e.op == Op::load && e.variable->space == AddressSpace::table);
    e = code.let("operand", std::move(e));
    return {may_be_seen ? hidden(r_, e) : e, {++source_count_}};
  }

  /// Any other operation must see a carrier's NaN.
  void restore_nan(Expr& root) {
    for_each_node(root, [&](Expr& e) {
      if (is_carrier(e) && e.fact.may_be_nan) e = with_fact(unless_nan(r_, e, witness_of(e)), e.fact);
    });
  }

  Routines& r_;
  VariableSet carriers_;
  std::unordered_map<const Variable*, Variable*> witnesses_;
  /// Of each carrier's witness, since the last branch or loop.
  std::unordered_map<const Variable*, std::set<int>> sources_;
  int source_count_ = 0;
};

}  // namespace

void share_nan_tests(Routines& r) {
  const std::vector<Function*> functions = visible_functions(r.module);
  if (!any_expr(functions, is_doubtful_extreme)) return;
  const VariableSet named_elsewhere = shared_variables(functions);
  for (Function* function : functions) Witnesses(r).share_in(function->body, named_elsewhere);
}

}  // namespace kernelc::passes::builtins
