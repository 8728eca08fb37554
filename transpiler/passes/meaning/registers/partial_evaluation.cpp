// Runs as much of the code as depends on constants alone, and writes out the rest. A loop is unrolled only where that
// makes an index constant. The loop may have any form, since its condition and its steps are simply evaluated.
//
//   before: n = 0; loop n < 2 { loop k < size { s += a[k] }; w[n] = s; n++ }
//   after:  loop k < size { s += a[k] }; w[0] = s; loop k < size { s += a[k] }; w[1] = s
#include <set>

#include "ir/inline.hpp"
#include "passes/meaning/registers/steps.hpp"

namespace kernelc::passes::registers {
namespace {

constexpr int most_turns = 256;

/// What a driver has to compile for a statement itself, in operations.
int weight_of(const Stmt& stmt) {
  constexpr int routine = 16;
  constexpr int branch = 8;
  constexpr int plain_loop = Budget::most_growth / 8;
  // A row of loops with breaks can crash NVIDIA's compiler.
  if (is_loop(stmt)) return has_own_jump(stmt.body, Stmt::Kind::break_) ? Budget::most_growth : plain_loop;
  int weight = stmt.kind == Stmt::Kind::if_ ? branch : 0;
  for_each_own_expr(stmt, [&](const Expr& e) {
    if (e.args.empty() || (e.op == Op::load && e.variable->is_private())) return;
    weight += has(e.op, trait::costly | trait::division) ? routine : 1;
  });
  return weight;
}

/// The variables whose values are known at some place. There are none where control cannot be.
using Constants = std::optional<std::map<const Variable*, double>>;

void meet(Constants& into, Constants other) {
  if (into && other) {
    std::erase_if(*into, [&](const auto& known) {
      const auto theirs = other->find(known.first);
      return theirs == other->end() || theirs->second != known.second ||
             std::signbit(theirs->second) != std::signbit(known.second);
    });
  }
  if (!into) into = std::move(other);
}

/// Accesses whose indices are not constants, by their array's id and their place in the source.
using Accesses = std::set<std::pair<int, Span>>;

/// All that changes on the way through the code, so that a loop can be tried in two ways.
struct Progress {
  Constants constants{std::in_place};
  std::map<int, Constants> leaving{};  ///< For each block, what holds at every `leave` of it so far.
  Accesses dynamic{};
  int room = 0;  ///< How many more operations may be written.
};

class PartialEvaluator {
 public:
  PartialEvaluator(Module& module, const VariableSet& arrays, Budget& budget)
      : module_(module), arrays_(arrays), budget_(budget) {}

  Block evaluate(const Block& code, Progress& at) {
    Block out;
    for (auto stmt = code.begin(); stmt != code.end() && at.constants; ++stmt) evaluate(*stmt, at, out);
    return out;
  }

 private:
  void evaluate(const Stmt& stmt, Progress& at, Block& out) {
    --budget_.effort;
    if (is_loop(stmt)) return add_loop(stmt, at, out);
    if (stmt.kind == Stmt::Kind::block) return add_block(stmt.label, evaluate(stmt.body, at), at, out);
    Stmt next = folded(stmt, at);
    if (stmt.kind == Stmt::Kind::if_) {
      if (next.value.is_constant()) return append(out, evaluate(next.value.is(1) ? stmt.body : stmt.other, at));
      Constants other_way = at.constants;
      next.body = evaluate(stmt.body, at);
      std::swap(at.constants, other_way);
      next.other = evaluate(stmt.other, at);
      meet(at.constants, std::move(other_way));
    } else if (stmt.is_jump()) {
      Constants last = std::exchange(at.constants, std::nullopt);
      if (stmt.kind == Stmt::Kind::leave) meet(at.leaving[stmt.label], std::move(last));
    } else {
      forget_writes(next, at);
      if (next.value.is_constant() && next.assigns() && is_followed(*next.target.variable) &&
          std::isfinite(next.value.value))
        (*at.constants)[next.target.variable] = next.value.value;
    }
    at.room -= weight_of(next);
    out.push_back(std::move(next));
  }

  /// Floats are rounded by the GPU, and not here.
  static bool is_exact(Type type) { return type == Type::number || type == Type::boolean || is_word(type); }
  static bool is_followed(const Variable& v) { return v.is_private() && v.rank() == 0 && is_exact(v.type); }

  static void forget_writes(const Stmt& stmt, Progress& at) {
    VariableSet written;
    collect_writes(stmt, written);
    for (const Variable* variable : written) at.constants->erase(variable);
  }

  /// The statement without its blocks.
  Stmt folded(const Stmt& stmt, Progress& at) const {
    Stmt next{.kind = stmt.kind,
              .is_counted = stmt.is_counted,
              .label = stmt.label,
              .span = stmt.span,
              .target = stmt.target,
              .value = stmt.value,
              .max_turns = stmt.max_turns};
    for_each_operand(next, [&](Expr& root) { fold(root, at); });
    for_each_own_node(next, [&](const Expr& e) {
      if (is_dynamic(e, arrays_)) at.dynamic.emplace(e.variable->id, e.span);
    });
    return next;
  }

  /// As in prune(), no new constant may reach arithmetic that is already in floats.
  void fold(Expr& e, const Progress& at, bool may_be_constant = true) const {
    const bool makes_float = e.op == Op::convert && is_float(e.type);
    for (Expr& arg : e.args) fold(arg, at, e.op == Op::load || (may_be_constant && !makes_float));
    if (!may_be_constant || !is_exact(e.type)) return;
    if (e.op != Op::load) {
      e = simplified(std::move(e));
    } else if (const auto known = at.constants->find(e.variable); known != at.constants->end()) {
      e = constant(e.type, known->second);
    } else if (e.variable->space == AddressSpace::table && constant_position(e)) {
      e = constant(e.type, e.variable->data.at(*constant_position(e)));
    }
  }

  static void add_block(int label, Block body, Progress& at, Block& out) {
    if (auto left = at.leaving.extract(label)) meet(at.constants, std::move(left.mapped()));
    append(out, labelled_if_left(label, std::move(body)));
  }

  void add_loop(const Stmt& loop, Progress& at, Block& out) {
    const Accesses before = std::exchange(at.dynamic, {});
    Progress other_way = at;
    Block code = rolled(loop, at);
    if (auto turns = at.dynamic.empty() ? std::nullopt : unrolled(loop, other_way, at.dynamic)) {
      code = std::move(*turns);
      at = std::move(other_way);
    }
    at.dynamic.insert(before.begin(), before.end());
    append(out, std::move(code));
  }

  Block rolled(const Stmt& loop, Progress& at) {
    forget_writes(loop, at);
    const Constants unchanged = at.constants;
    Stmt next = folded(loop, at);
    if (next.value.is(0)) return {};
    next.body = evaluate(loop.body, at);
    at.constants = unchanged;
    next.other = evaluate(loop.other, at);
    at.constants = unchanged;
    at.room -= weight_of(next);
    return block_of(std::move(next));
  }

  /// Gives nothing unless the loop ends soon, and leaves fewer dynamic accesses than it has when it is rolled.
  std::optional<Block> unrolled(const Stmt& loop, Progress& at, const Accesses& when_rolled) {
    const int label = module_.add_label();
    const Block turn = one_turn(loop, label);
    Block turns;
    for (int count = 0; at.constants; ++count) {
      if (count > most_turns) return std::nullopt;
      Block copy = turn;
      relabel(module_, copy);
      append(turns, evaluate(copy, at));
      if (at.dynamic.size() >= when_rolled.size()) return std::nullopt;
      if (at.room >= 0 && budget_.effort >= 0) continue;
      for_each_mention(turn, [&](const Expr& e) { budget_.denied.insert(e.variable); });
      return std::nullopt;
    }
    Block out;
    add_block(label, std::move(turns), at, out);
    return out;
  }

  /// The test, the body and the step, which leave the block `label` to end the loop. A function may have only one
  /// call, so there are none in code that is to be copied.
  Block one_turn(Stmt loop, int label) {
    close_body(module_, loop);
    open_condition(loop);
    append(loop.body, std::move(loop.other));
    replace_own_jumps(loop.body, Stmt::Kind::break_, label);
    inline_calls(module_, loop.body, every_function);
    return std::move(loop.body);
  }

  Module& module_;
  const VariableSet& arrays_;
  Budget& budget_;
};

}  // namespace

void unroll_for(Module& module, Block& code, const VariableSet& arrays, Budget& budget) {
  Progress progress{.room = budget.growth};
  for_each_stmt(code, [&](const Stmt& stmt) { progress.room += weight_of(stmt); });
  code = PartialEvaluator(module, arrays, budget).evaluate(code, progress);
  budget.growth = std::clamp(progress.room, 0, Budget::most_growth);
}

}  // namespace kernelc::passes::registers
