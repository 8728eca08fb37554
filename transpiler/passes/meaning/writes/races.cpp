// Holds each pair of accesses to a written argument to one rule: either their order does not matter, or no two threads
// make them to one cell.
#include "ir/analysis/exclusion.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/analysis/transfer.hpp"
#include "passes/meaning/writes/steps.hpp"

namespace kernelc::passes::writes {
namespace {

struct Access {
  enum class Kind { read, store, update, atomics };

  Kind kind;
  const Stmt* stmt;
  const Expr* node;
  const Expr* threads;            ///< Its facts say which threads come here.
  std::optional<Op> operation{};  ///< Of an update, and of a call of `Atomics` that is as good as one.

  [[nodiscard]] bool is(Kind one, Kind other) const { return kind == one || kind == other; }
};

bool may_meet(const Access& a, const Access& b) {
  using enum Access::Kind;
  // Whoever calls `Atomics` has chosen to see the other threads' work.
  if (a.is(read, atomics) && b.is(read, atomics)) return true;
  return (a.kind == store && b.kind == store) || (a.operation && a.operation == b.operation);
}

bool has_access(const Stmt& stmt) {
  bool found = false;
  for_each_own_node(stmt, [&](const Expr& e) { found = found || is_changed_argument(e.variable); });
  return found;
}

/// Puts a read of the thread's coordinates before each access, so that the range analysis says which threads get there.
/// They are dead code, and go with the rest.
void note_threads(Module& module) {
  // A test narrows only the variable that it names, so `const x = this.thread.x` is looked through.
  const Definitions definitions(module.kernel);
  for_each_expr(module.kernel, [&](Expr& e) {
    const Expr& origin = definitions.origin_of(e);
    if (origin.is_scalar_load() && origin.variable->space == AddressSpace::thread) e.variable = origin.variable;
  });
  insert_before_each(module, module.kernel, [&](Stmt& stmt, Builder& code) {
    if (!has_access(stmt)) return;
    code.evaluate(
        make(Op::array, Type::number, list(load(module.thread[0]), load(module.thread[1]), load(module.thread[2]))));
  });
}

std::vector<Access> list_accesses(const Module& module) {
  std::vector<Access> accesses;
  const Expr* threads = nullptr;
  for_each_stmt(module.kernel, [&](const Stmt& stmt) {
    const bool is_unused = stmt.kind == Stmt::Kind::evaluate;
    if (is_unused && stmt.value.op == Op::array) threads = &stmt.value;
    const auto update = is_store(stmt) ? update_in(module, stmt) : std::nullopt;
    for_each_own_node(stmt, [&](const Expr& e) {
      if (!is_changed_argument(e.variable) || (update && update->old == &e)) return;
      Access& access = accesses.emplace_back(Access{Access::Kind::read, &stmt, &e, threads});
      if (e.op == Op::atomic) access.kind = Access::Kind::atomics;
      if (e.op == Op::atomic && is_unused) access.operation = commuting_operation(atomic_kind(e));
      if (&e == &stmt.target) access.kind = update ? Access::Kind::update : Access::Kind::store;
      if (&e == &stmt.target && update) access.operation = commuting_operation(update->kind);
    });
  });
  return accesses;
}

struct Verdict {
  std::optional<std::pair<Access, Access>> race;
  std::unordered_set<const Stmt*> shared_updates;
};

Touch touch_of(Module& module, const Access& access, const Guards& guards) {
  const std::vector<Expr>& threads = access.threads->args;
  Touch touch{access.node, {threads[0].fact, threads[1].fact, threads[2].fact}, &guards};
  const Variable& array = *access.node->variable;
  const bool clamps = access.kind == Access::Kind::read && module.signature.bounds == Bounds::clamp;
  for (int axis = 0; clamps && axis < array.rank(); ++axis)
    touch.clamped[axis] = !is_inside(module, array, axis, access.node->args[axis].fact);
  return touch;
}

Verdict judge(Module& module, const std::vector<Access>& accesses) {
  analyse_ranges(module, *module.kernel);
  const auto guards = find_guards(module.kernel, has_access);
  std::vector<Touch> touches;
  touches.reserve(accesses.size());
  for (const Access& access : accesses) touches.push_back(touch_of(module, access, guards.at(access.stmt)));
  const Collisions collisions(module, touches);
  const Exclusion exclusion(module, touches);
  Verdict verdict;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const Access& a = accesses[i];
      const Access& b = accesses[j];
      const bool matters = !may_meet(a, b) || a.operation.has_value();
      if (a.node->variable != b.node->variable || !matters) continue;
      if (!collisions.may_collide(touches[i], touches[j]) || exclusion.keeps_apart(touches[i], touches[j])) continue;
      if (!may_meet(a, b)) return {{{a, b}}, {}};
      for (const Access& each : {a, b}) {
        if (each.kind == Access::Kind::update) verdict.shared_updates.insert(each.stmt);
      }
    }
  }
  return verdict;
}

/// `a[y * n + x]` is a cell of the thread's own only if x < n. So this assumes the sizes and whole scalars of the call
/// at hand, and then gives up each that the proof can do without. Another call may get a shader of its own.
Verdict judge_for_call(Module& module, const std::vector<Access>& accesses) {
  std::vector<std::pair<Variable*, Fact>> uniforms;
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool is_whole_scalar = quantity.kind == Quantity::Kind::scalar && uniform->fact.is_integral();
    const bool is_grid = quantity.kind == Quantity::Kind::output && quantity.axis < module.reflection.grid_rank;
    if (is_whole_scalar || is_grid || quantity.kind == Quantity::Kind::length)
      uniforms.emplace_back(uniform, uniform->fact);
  }
  const std::vector<Assumption> settled = module.reflection.assumptions;
  VariableSet unneeded;
  const auto judge_assuming_the_rest = [&] {
    module.reflection.assumptions = settled;
    for (const auto& [uniform, original] : uniforms) {
      uniform->fact = original;
      const Quantity& quantity = uniform->quantity;
      const double value = value_of(quantity, *module.call);
      if (!unneeded.contains(uniform)) {
        module.assume(quantity, value, value);
      } else if (quantity.kind == Quantity::Kind::output) {
        module.thread.at(quantity.axis)->fact.high = original.high - 1;
      }
    }
    return judge(module, accesses);
  };
  if (Verdict verdict = judge_assuming_the_rest(); verdict.race) return verdict;
  for (const auto& [uniform, original] : uniforms) {
    unneeded.insert(uniform);
    if (judge_assuming_the_rest().race) unneeded.erase(uniform);
  }
  return judge_assuming_the_rest();
}

[[noreturn]] void refuse_race(const Module& module, Access first, Access second) {
  using enum Access::Kind;
  if (second.is(read, atomics)) std::swap(first, second);
  const auto verb = [](const Access& access) {
    return access.kind == read ? "reads" : access.kind == store ? "stores to" : "updates";
  };
  const std::string& name = module.reflection.inputs.at(first.node->variable->index).name;
  const bool mixes_updates = first.operation && second.operation;
  Diagnostic error = module.sources.error(
      first.node->span,
      fmt::format("this {} a cell of '{}' that another thread may {}, so the answer would depend on their order",
                  verb(first), name,
                  mixes_updates          ? "update in another way"
                  : second.kind == store ? "store to"
                                         : "update"),
      first.kind == read
          ? "read from one array and write to another; or give each thread cells of its own, as in "
            "a[this.thread.x][k]; or combine values with +=, Math.min or Math.max, and leave the result unused"
          : "do the two in separate kernels, or in separate arrays");
  error.notes.push_back(
      {module.sources.locate(second.node->span), fmt::format("the other thread {} it here", verb(second))});
  throw CompileError({std::move(error)});
}

}  // namespace

std::unordered_set<const Stmt*> find_shared_updates(Module& module) {
  note_threads(module);
  const std::vector<Access> accesses = list_accesses(module);
  Verdict verdict = judge(module, accesses);
  if (verdict.race && module.call != nullptr) verdict = judge_for_call(module, accesses);
  if (verdict.race) refuse_race(module, verdict.race->first, verdict.race->second);
  return std::move(verdict.shared_updates);
}

}  // namespace kernelc::passes::writes
