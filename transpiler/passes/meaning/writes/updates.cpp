// Recognises `a[i] += v`, `a[i] = Math.min(a[i], v)` and their kin, however they were written.
#include "passes/cleanup/cleanup.hpp"
#include "passes/meaning/writes/steps.hpp"

namespace kernelc::passes::writes {
namespace {

/// Each call has its own copy of a helper, so two calls are told to be alike by their text.
bool is_same_value(const Module& module, const Expr& a, const Expr& b) {
  if (a.op != b.op || a.variable != b.variable || a.value != b.value) return false;
  if (a.op == Op::call &&
      (!a.span.known() || !b.span.known() || module.sources.text(a.span) != module.sources.text(b.span)))
    return false;
  return std::ranges::equal(a.args, b.args, [&](const Expr& x, const Expr& y) { return is_same_value(module, x, y); });
}

/// For a chain of one operation that has the cell as a term, as `cell + u - v` has.
std::optional<Update> take_out_cell(const Module& module, const Expr& chain, const Expr& cell, Atomic kind) {
  if ((chain.op == Op::subtract ? Op::add : chain.op) != commuting_operation(kind)) return std::nullopt;
  for (std::size_t side = 0; side < (chain.op == Op::subtract ? 1 : 2); ++side) {
    if (is_same_value(module, chain.args[side], cell)) {
      const Expr& other = chain.args[1 - side];
      return Update{kind, &chain.args[side],
                    chain.op == Op::subtract ? with_fact(-other, negation(other.fact)) : other};
    }
    if (auto update = take_out_cell(module, chain.args[side], cell, kind)) {
      Expr rest = with_fact(chain, Fact::any_float());
      rest.args[side] = std::move(update->operand);
      return Update{kind, update->old, std::move(rest)};
    }
  }
  return std::nullopt;
}

/// In `values.forEach((v) => bins[v]++)`, the callback returns the old count, though nothing wants it.
void drop_unused_results(Module& module) {
  for (bool has_dropped = true; std::exchange(has_dropped, false);) {
    remove_dead_code(*module.kernel);
    for_each_stmt(module.kernel, [&](Stmt& stmt) {
      Function* callee = stmt.value.callee;
      if (stmt.kind != Stmt::Kind::evaluate || callee == nullptr || callee->result == nullptr) return;
      callee->result = nullptr;
      stmt.value.type = Type::none;
      for_each_stmt(callee->body, [](Stmt& inner) {
        if (inner.kind == Stmt::Kind::return_) inner.value = {};
      });
      has_dropped = true;
    });
  }
}

}  // namespace

std::optional<Update> update_in(const Module& module, const Stmt& store) {
  for (const Atomic kind : {Atomic::add, Atomic::min, Atomic::max, Atomic::and_, Atomic::or_, Atomic::xor_}) {
    if (auto update = take_out_cell(module, store.value, store.target, kind)) return update;
  }
  return std::nullopt;
}

//   before: old = a[i];  a[i] = old + 1
//   after:  a[i] = a[i] + 1
void join_updates(Module& module) {
  drop_unused_results(module);
  std::unordered_map<const Variable*, int> mentions;
  for_each_mention(module.kernel, [&](const Expr& e) { ++mentions[e.variable]; });
  rewrite(module.kernel, [&](Stmt& stmt, Block& out) {
    for (bool has_joined = is_store(stmt); std::exchange(has_joined, false) && !out.empty();) {
      Stmt& last = out.back();
      const Variable* name = last.target.is_scalar_load() ? last.target.variable : nullptr;
      if (name == nullptr || name->space != AddressSpace::local || mentions[name] != 2 || has_effect(last.value) ||
          has_effect(stmt.value) || !reads_any(last.value, {stmt.target.variable}))
        break;
      for_each_node(stmt.value, [&](Expr& e) {
        if (e.variable != name) return;
        e = std::move(last.value);
        has_joined = true;
      });
      if (has_joined) out.pop_back();
    }
    out.push_back(std::move(stmt));
  });
}

}  // namespace kernelc::passes::writes
