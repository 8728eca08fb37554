// NVIDIA's driver can confuse a `return` with another jump in its loop. In a compute shader, even a lone `return` in a
// loop has lost a value that was stored both on its path and after the loop. So the return waits until after the loop.
//
//   before: loop { if (c) return x }
//   after:  returns = false; loop { if (c) { v = x; returns = true; break } }; if (returns) return v
//
// It can also run a loop's step after a `return`. So a step that changes what another function reads moves to the body.
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

bool has_unsafe_return(const Target& target, const Block& loop_body) {
  if (target.dialect == Dialect::wgsl || !has_stmt(loop_body, Stmt::Kind::return_)) return false;
  return target.stage == Stage::compute || has_stmt(loop_body, Stmt::Kind::break_) ||
         has_stmt(loop_body, Stmt::Kind::continue_) || has_loop(loop_body);
}

void postpone_returns(Module& module, const Function& function, Block& block) {
  Builder code(module, block);
  for (Stmt& stmt : std::exchange(block, {})) {
    if (!is_loop(stmt)) {
      postpone_returns(module, function, stmt.body);
      postpone_returns(module, function, stmt.other);
    }
    if (!is_loop(stmt) || !has_unsafe_return(module.target, stmt.body)) {
      code.add(std::move(stmt));
      continue;
    }
    const Expr returns = code.var("returns", boolean(false));
    const Expr value = function.result != nullptr ? code.var("returned", any(function.result->type)) : Expr{};
    const int label = module.add_label();
    insert_before_each(module, stmt.body, [&](Stmt& inner, Builder& before) {
      if (inner.kind != Stmt::Kind::return_) return;
      if (value.exists()) before.set(value, std::move(inner.value));
      before.set(returns, boolean(true));
      inner = leave(label);
    });
    code.add(labelled(label, block_of(std::move(stmt))));
    code.give_if(returns, value);
  }
}

}  // namespace

void return_after_loops(Module& module) {
  const auto functions = functions_from(module.entry);
  const VariableSet shared = shared_variables(functions);
  const auto is_seen = [&](const Stmt& step) { return shared.contains(step.target.variable); };
  for (Function* function : functions) {
    move_steps_into_bodies(module, function->body, [&](const Stmt& loop) {
      return std::ranges::any_of(loop.other, is_seen) && has_stmt(loop.body, Stmt::Kind::return_);
    });
    postpone_returns(module, *function, function->body);
    remove_blocks(module, function->body);
  }
}

}  // namespace kernelc::passes::quirks
