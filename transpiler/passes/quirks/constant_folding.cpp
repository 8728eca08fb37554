#include "passes/quirks/constant_folding.hpp"

#include <cfloat>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {

using namespace ir;

namespace {

const Variable* source_of(const Expr& e) { return e.op == Op::call ? e.callee->result : e.variable; }
bool is_external(const Variable& variable) { return !variable.is_private() && variable.storage != Storage::table; }

/// The hardware approximates these, so a driver that folded one would get other bits.
bool is_approximate(Op op) { return has(op, trait::approximate); }

bool divides(Op op) { return op == Op::divide || is_whole_quotient(op); }

/// NVIDIA's driver can take a constant NaN for the 0 or 1 that makes an operation idle. It also takes a `min` of a
/// `max` for a clamp, and gets that wrong where the bounds are in the wrong order.
bool is_misread(const Expr& e, const Expr& operand) {
  if (e.op == Op::min) return operand.fact.high < std::max(e.args[0].fact.low, e.args[1].fact.low);
  if (e.op == Op::max) return operand.fact.low > std::min(e.args[0].fact.high, e.args[1].fact.high);
  const bool is_arithmetic = e.op == Op::add || e.op == Op::subtract || e.op == Op::multiply || e.op == Op::fma;
  return is_arithmetic && operand.fact.may_be_nan && !operand.fact.has_range();
}

/// Even in precise arithmetic, a driver takes x - x for 0 if x is made of constants, though they be infinite.
bool may_cancel_infinities(const Expr& e) {
  return e.op == Op::subtract &&
         std::ranges::none_of(e.args, [](const Expr& x) { return x.fact.within(-FLT_MAX, FLT_MAX); });
}

/// Even in precise arithmetic, a driver takes 0 × NaN for 0.
bool may_lose_nan(const Expr& e, std::size_t operand) {
  if (!is_float(e.type) || operand > 1 || !e.args[operand].fact.contains(0)) return false;
  if (e.op == Op::multiply || e.op == Op::fma) return !e.args[1 - operand].fact.within(-FLT_MAX, FLT_MAX);
  return divides(e.op);
}

/// Whether a float is made here from something that a driver may be able to work out.
bool is_visible_origin(const Expr& e, Bounds bounds) {
  if (e.is_constant()) return !std::isnan(e.value);
  if (e.op == Op::convert) return !is_float(e.args[0].type);
  if (e.op != Op::load || e.args.empty()) return false;
  return e.variable->storage == Storage::table || (bounds == Bounds::zero && !e.is_inside);
}

bool gives_an_operand(Op op) {
  return op == Op::select || op == Op::min || op == Op::max || op == Op::array || op == Op::fill;
}

/// Whether a counter can wrap, or move further than a signed word can count. One that wraps may be any word.
bool may_be_miscounted(const Fact& stepped, double step) {
  // No loop lasts long enough to go that far in steps of one.
  if (step <= 1) return stepped.high > i32_max || stepped.high - stepped.low == u32_max;
  return std::max(stepped.high, 0.0) - std::min(stepped.low, 0.0) + step > i32_max;
}

/// Visits each value that is assigned, returned or passed, with the variable that receives it.
template <typename Visit>
void for_each_flow(const std::vector<Function*>& functions, const Visit& visit) {
  for (Function* function : functions) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      const Variable* target = stmt.kind == Stmt::Kind::return_ ? function->result : stmt.target.variable;
      if (target != nullptr) visit(stmt.value, target);
    });
    for_each_expr(function->body, [&](Expr& e) {
      for (std::size_t i = 0; e.op == Op::call && i < e.args.size(); ++i) visit(e.args[i], e.callee->parameters[i]);
    });
  }
}

using Variables = std::vector<const Variable*>;
using Edges = std::unordered_map<const Variable*, Variables>;

VariableSet reached_from(Variables work, Edges& edges) {
  VariableSet reached;
  while (!work.empty()) {
    const Variable* next = work.back();
    work.pop_back();
    if (reached.insert(next).second) work.insert(work.end(), edges[next].begin(), edges[next].end());
  }
  return reached;
}

void add_sources(const Expr& value, Variables& sources) {
  for_each_node(value, [&](const Expr& e) {
    if (const Variable* source = source_of(e)) sources.push_back(source);
  });
}

/// Adds the tests that end loops. Returns whether the block has a jump.
bool add_exit_tests(Block& block, bool is_in_loop, std::vector<Expr*>& tests) {
  bool jumps = false;
  for (Stmt& stmt : block) {
    const bool is_loop = stmt.kind == Stmt::Kind::loop;
    const bool body_jumps = add_exit_tests(stmt.body, is_in_loop || is_loop, tests);
    const bool holds_jump = add_exit_tests(stmt.other, is_in_loop || is_loop, tests) || body_jumps;
    if (is_loop || (is_in_loop && holds_jump)) tests.push_back(&stmt.value);
    jumps = jumps || holds_jump || stmt.is_jump();
  }
  return jumps;
}

/// NVIDIA's driver drops the fraction of a bound that it can work out, and so runs `i < 2.5` twice.
void hide_fractional_bounds(Routines& r, const RunTimeValues& run_time, Expr& test) {
  const auto may_count = [&](const Expr& side) {
    return !side.is_constant() && (!run_time.includes(side) || (side.op == Op::convert && is_word(side.args[0].type)));
  };
  for_each_node(test, [&](Expr& e) {
    if (!is_comparison(e.op) || !is_float(e.args[0].type)) return;
    if (e.args[0].fact.is_integral() && e.args[1].fact.is_integral()) return;
    const std::size_t counter = may_count(e.args[0]) ? 0 : 1;
    Expr& bound = e.args[1 - counter];
    const bool is_given = bound.op == Op::load && is_external(*bound.variable);
    if (may_count(e.args[counter]) && !is_given) bound = hidden(r, std::move(bound));
  });
}

}  // namespace

RunTimeValues::RunTimeValues(const Module& module, const std::vector<Function*>& functions)
    : is_tuned_(module.reflection.fixed_groups != 0) {
  Edges targets;
  Variables given;
  for_each_flow(functions, [&](const Expr& value, const Variable* target) {
    if (target->storage == Storage::thread) return;
    for_each_node(value, [&](const Expr& e) {
      const Variable* source = source_of(e);
      if (e.op == Op::random || (source != nullptr && is_given(*source))) {
        given.push_back(target);
      } else if (source != nullptr) {
        targets[source].push_back(target);
      }
    });
  });
  reached_ = reached_from(std::move(given), targets);
}

// In a tuned shader, a cell on the grid's border may have a constant for a coordinate.
bool RunTimeValues::is_given(const Variable& variable) const {
  return is_external(variable) && !(is_tuned_ && variable.storage == Storage::thread);
}

bool RunTimeValues::includes(const Expr& value) const {
  return any_node(value, [&](const Expr& e) {
    const Variable* source = source_of(e);
    return source != nullptr && (is_given(*source) || reached_.contains(source));
  });
}

void hide_from_folding(Routines& r, const RunTimeValues& run_time, Expr& e) {
  if (!is_float(e.type)) return;
  // NVIDIA's driver turns a clamp to 0..1 into a modifier that its instructions on doubles do not have.
  for (Expr& bound : e.args) {
    if (e.type == Type::f64 && e.op == Op::max && bound.fact.is(0)) bound = hidden(r, std::move(bound));
  }
  for (Expr& operand : e.args) {
    if (is_misread(e, operand) && !run_time.includes(operand)) operand = hidden(r, std::move(operand));
  }
  if (may_cancel_infinities(e) && !run_time.includes(e)) e.args[0] = hidden(r, std::move(e.args[0]));
  const bool is_rough = is_approximate(e.op) && !(e.op == Op::divide && r.module.target.features.exact_division);
  // A literal is folded under every schedule alike, but WGSL refuses a shader in which one folds to NaN.
  const bool is_all_constant = std::ranges::all_of(e.args, &Expr::is_constant);
  for (std::size_t i = 0; i < std::min<std::size_t>(e.args.size(), 2); ++i) {
    Expr& operand = e.args[i];
    const bool rounds_otherwise =
        is_rough && (is_all_constant || !operand.is_constant()) && (i == 1 || e.op != Op::divide);
    const bool loses_nan = may_lose_nan(e, i);
    // A driver finds zeros in integer code that our ranges do not. Beside a division, hiding costs little.
    const bool may_be_seen = operand.fact.is(0) || (operand.fact.is_integral() && divides(e.op));
    const bool meets_known_nan = loses_nan && !divides(e.op) && !run_time.includes(e.args[1 - i]);
    if ((loses_nan && may_be_seen) || meets_known_nan ||
        ((rounds_otherwise || loses_nan) && !run_time.includes(operand))) {
      operand = hidden(r, std::move(operand));
    }
  }
}

// Hiding the origins, and not the operand, keeps the cost out of the loops that it passes through.
void hide_origins(Routines& r, const std::vector<Function*>& functions) {
  std::unordered_map<const Variable*, std::vector<const Expr*>> values;
  for_each_flow(functions, [&](const Expr& value, const Variable* target) { values[target].push_back(&value); });
  std::vector<const Expr*> work;
  for (const Function* function : functions) {
    for_each_expr(function->body, [&](const Expr& e) {
      for (std::size_t i = 0; i < e.args.size(); ++i) {
        if (may_lose_nan(e, i) || (is_approximate(e.op) && !e.args[i].is_constant())) work.push_back(&e.args[i]);
      }
    });
  }

  std::unordered_set<const Expr*> reached;
  const Bounds bounds = r.module.signature.bounds;
  while (!work.empty()) {
    const Expr& e = *work.back();
    work.pop_back();
    if (!is_float(e.type) || !reached.insert(&e).second || is_visible_origin(e, bounds)) continue;
    if (const Variable* source = source_of(e)) {
      for (const Expr* value : std::exchange(values[source], {})) work.push_back(value);
      continue;
    }
    for (const Expr& arg : e.args) {
      if (!arg.is_constant() || gives_an_operand(e.op)) work.push_back(&arg);
    }
  }
  for (Function* function : functions) {
    for_each_expr(function->body, [&](Expr& e) {
      if (reached.contains(&e) && is_visible_origin(e, bounds)) e = hidden(r, std::move(e));
    });
  }
}

void hide_trip_counts(Routines& r, const RunTimeValues& run_time, const std::vector<Function*>& functions) {
  std::vector<Expr*> tests;
  for (Function* function : functions) add_exit_tests(function->body, false, tests);
  if (tests.empty()) return;
  Variables tested;
  for (const Expr* test : tests) add_sources(*test, tested);
  Edges sources;
  for_each_flow(functions, [&](const Expr& value, const Variable* target) { add_sources(value, sources[target]); });
  const VariableSet counters = reached_from(std::move(tested), sources);
  const auto comes_from = [&](const Expr& value, const Variable* variable) {
    Variables read;
    add_sources(value, read);
    return reached_from(std::move(read), sources).contains(variable);
  };

  for (Expr* test : tests) hide_fractional_bounds(r, run_time, *test);
  for_each_flow(functions, [&](Expr& value, const Variable* target) {
    if (!counters.contains(target)) return;
    if (target->type == Type::boolean) hide_fractional_bounds(r, run_time, value);
    // NVIDIA's driver counts turns in signed words, and is wrong where that count or the counter itself wraps.
    for_each_node(value, [&](Expr& e) {
      if ((e.op != Op::add && e.op != Op::subtract) || !is_word(e.type)) return;
      Expr& step = e.args[e.args[0].is_constant() || run_time.includes(e.args[1]) ? 0 : 1];
      if (may_be_miscounted(e.fact, step.fact.magnitude()) && !run_time.includes(step) && comes_from(e, target))
        step = hidden(r, std::move(step));
    });
  });
}

}  // namespace kernelc::passes::builtins
