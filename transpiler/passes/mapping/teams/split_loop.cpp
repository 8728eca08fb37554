// A float sum must be added in the source's order to keep its bits, but its terms can be read and worked out in any
// order. This splits a loop's body into those two parts, which is known as loop fission.
//
//   before: d = a[k] - mean; sum = fma(d, w[k], sum)
//   after:  terms:       d = a[k] - mean; first = d; second = w[k]
//           recurrence:  sum = fma(first, second, sum)
#include <set>

#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

using OrderedVariables = std::set<Variable*, ById>;

/// Adds the variables that the code may read before it has set them. `set` has those that are surely set so far.
void add_exposed_reads(const Block& code, VariableSet& set, OrderedVariables& exposed) {
  const auto read = [&](const Expr& e) {
    if (e.variable != nullptr && e.variable->is_private() && !set.contains(e.variable)) exposed.insert(e.variable);
  };
  for (const Stmt& stmt : code) {
    for_each_own_expr(stmt, read);
    if (stmt.assigns()) {
      // Setting one element keeps the others.
      if (stmt.target.args.empty()) set.insert(stmt.target.variable);
      read(stmt.target);
      continue;
    }
    VariableSet in_body = set;
    VariableSet in_other = set;
    add_exposed_reads(stmt.body, in_body, exposed);
    add_exposed_reads(stmt.other, in_other, exposed);
    std::ranges::copy_if(in_body, std::inserter(set, set.end()), [&](const Variable* variable) {
      return stmt.kind == Stmt::Kind::if_ && in_other.contains(variable);
    });
  }
}

OrderedVariables exposed_reads(const Block& code) {
  VariableSet set;
  OrderedVariables exposed;
  add_exposed_reads(code, set, exposed);
  return exposed;
}

bool names_any(const Stmt& stmt, const VariableSet& variables) {
  bool found = false;
  for_each_mention(std::span(&stmt, 1), [&](const Expr& e) { found = found || variables.contains(e.variable); });
  return found;
}

class LoopSplitter {
 public:
  LoopSplitter(Module& module, const Stmt& loop, const VariableSet& outside)
      : module_(module), counter_(as_counted(loop)->counter), written_(writes_of(loop.body)) {
    const OrderedVariables exposed = exposed_reads(loop.body);
    for (const Variable* variable : written_) {
      if (outside.contains(variable) || std::ranges::count(exposed, variable) != 0) carried_.insert(variable);
    }
    for (std::size_t size = 0; std::exchange(size, carried_.size()) != size;) {
      for (const Stmt& stmt : loop.body) {
        if (names_any(stmt, carried_)) collect_writes(stmt, carried_);
      }
    }
  }

  /// For each of the body's statements, in order.
  void add(Stmt stmt) {
    if (names_any(stmt, carried_)) {
      take_terms(stmt, boolean(true));
      return split.recurrence.push_back(std::move(stmt));
    }
    VariableSet changed;
    collect_writes(stmt, changed);
    std::erase_if(terms_, [&](const auto& term) { return reads_any(term.first, changed); });
    split.terms.push_back(std::move(stmt));
  }

  /// Whether the recurrence still reads something that only the terms set.
  [[nodiscard]] bool is_left_behind(const Variable* variable) const {
    return written_.contains(variable) && !carried_.contains(variable);
  }

  SplitLoop split;

 private:
  /// The condition under which code is evaluated. There is none to give where that depends on earlier turns.
  using Guard = std::optional<Expr>;

  [[nodiscard]] Guard within(const Guard& guard, const Expr& condition) const {
    return guard && !reads_any(condition, carried_) ? Guard(*guard && condition) : std::nullopt;
  }

  void take_terms(Stmt& stmt, const Guard& guard) {
    const bool branches = stmt.kind == Stmt::Kind::if_;
    const Guard in_body = branches ? within(guard, stmt.value) : std::nullopt;
    const Guard in_other = branches ? within(guard, !stmt.value) : std::nullopt;
    for_each_operand(stmt, [&](Expr& root) { take_terms(root, guard); });
    for (Stmt& inner : stmt.body) take_terms(inner, in_body);
    for (Stmt& inner : stmt.other) take_terms(inner, in_other);
  }

  void take_terms(Expr& e, const Guard& guard) {
    const auto known = std::ranges::find_if(terms_, [&](const auto& term) { return same_code(term.first, e); });
    if (known != terms_.end()) {
      e = with_fact(load(known->second), e.fact);
    } else if (is_term(e) && (guard || e.is_scalar_load())) {
      // Code that may not be reached must not run ahead of its condition, on which its facts may rest.
      const Expr is_reached = e.is_scalar_load() ? boolean(true) : *guard;
      Variable* term = Builder(module_, split.terms).var("term", select(is_reached, e, constant(e.type, 0))).variable;
      split.passed.push_back(term);
      if (is_reached.is(1)) terms_.emplace_back(e, term);
      e = with_fact(load(term), e.fact);
    } else if (is_lazy(e.op)) {
      const Guard if_true = within(guard, e.args[0]);
      const Guard if_false = within(guard, !e.args[0]);
      take_terms(e.args[0], guard);
      take_terms(e.args[1], e.op == Op::or_ ? if_false : if_true);
      if (e.op == Op::select) take_terms(e.args[2], if_false);
    } else {
      for (Expr& arg : e.args) take_terms(arg, guard);
    }
  }

  /// A comparison is left to the recurrence, which often needs its operands too. So is light work on the counter.
  [[nodiscard]] bool is_term(const Expr& e) const {
    if (reads_any(e, carried_) || is_whole_array(e) || (e.type == Type::boolean && e.op != Op::load)) return false;
    const auto is_work = [](const Expr& part) {
      return (part.variable != nullptr && !part.args.empty()) || has(part.op, trait::approximate | trait::costly);
    };
    return reads_any(e, written_) || (reads_any(e, {counter_}) && any_node(e, is_work));
  }

  Module& module_;
  const Variable* counter_;
  VariableSet written_;
  VariableSet carried_;  ///< From turn to turn, or out of the loop; and all that is computed from those.
  std::vector<std::pair<Expr, Variable*>> terms_;  ///< Those whose operands have not changed since.
};

}  // namespace

std::variant<SplitLoop, const char*> split_loop(Module& module, const Stmt& loop, const VariableSet& outside) {
  // An inner loop's `break` counts too, since copies of such a loop can crash NVIDIA's compiler.
  if (has_stmt(loop.body, Stmt::Kind::break_)) return "it may end early";
  LoopSplitter splitter(module, loop, outside);
  for (const Stmt& stmt : loop.body) splitter.add(stmt);
  SplitLoop& split = splitter.split;

  OrderedVariables state = exposed_reads(split.recurrence);
  for_each_stmt(split.recurrence, [&](const Stmt& stmt) {
    if (outside.contains(stmt.target.variable)) state.insert(stmt.target.variable);
  });
  for (Variable* term : split.passed) state.erase(term);
  state.erase(as_counted(loop)->counter);
  split.state.assign(state.begin(), state.end());
  const auto cannot_be_handed_over = [&](const Variable* v) { return v->rank() > 0 || splitter.is_left_behind(v); };
  if (has_loop(split.recurrence)) return "it holds a loop that needs the turn before";
  if (split.passed.empty()) return "all of a turn's work needs the turn before";
  if (std::ranges::any_of(state, cannot_be_handed_over)) return "its turns share a local array";
  return std::move(split);
}

}  // namespace kernelc::passes
