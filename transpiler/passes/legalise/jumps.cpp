#include "passes/legalise/jumps.hpp"

#include "ir/analysis/loops.hpp"
#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "passes/legalise/scopes.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// A longer run of exits uses the flag, since each `else` nests one deeper.
constexpr int deepest_else = 48;

class BlockRemover {
 public:
  BlockRemover(Module& module, int label) : module_(module), label_(label) {}

  Block remove(Block body) {
    outside_loops(body, true, 0);
    if (flag_ != nullptr) body.insert(body.begin(), assignment(flag_, boolean(false)));
    return body;
  }

 private:
  [[nodiscard]] bool is_leave(const Stmt& stmt) const { return stmt.kind == Stmt::Kind::leave && stmt.label == label_; }

  [[nodiscard]] bool may_leave(const Stmt& stmt) const {
    const auto test = [&](const Stmt& inner) { return is_leave(inner); };
    return is_leave(stmt) || any_stmt(stmt.body, test) || any_stmt(stmt.other, test);
  }

  Expr flag() {
    if (flag_ == nullptr) (flag_ = module_.add_variable("left", Type::boolean))->is_mutable = true;
    return load(flag_);
  }

  /// `is_last` if nothing of the labelled block follows this code.
  void outside_loops(Block& block, bool is_last, int depth) {
    Block rest = std::exchange(block, {});
    Block* out = &block;
    for (auto stmt = rest.begin(); stmt != rest.end(); ++stmt) {
      if (is_leave(*stmt)) {
        if (!is_last) out->push_back(assignment(flag(), boolean(true)));
        return;
      }
      if (!may_leave(*stmt)) {
        out->push_back(std::move(*stmt));
        continue;
      }
      const bool has_dead_end =
          stmt->kind == Stmt::Kind::if_ && (!falls_through(stmt->body) || !falls_through(stmt->other));
      if (has_dead_end && depth < deepest_else) {
        std::move(stmt + 1, rest.end(), std::back_inserter(falls_through(stmt->body) ? stmt->body : stmt->other));
        rest.erase(stmt + 1, rest.end());
      }
      const bool ends = stmt + 1 == rest.end();
      for (Block* part : {&stmt->body, &stmt->other}) {
        stmt->kind == Stmt::Kind::loop ? inside_loop(*part, is_last && ends)
                                       : outside_loops(*part, is_last && ends, depth + 1);
      }
      out->push_back(std::move(*stmt));
      if (ends) return;
      block.push_back(branch(!flag(), {}));
      out = &block.back().body;
    }
  }

  void inside_loop(Block& block, bool only_breaks) {
    Block out;
    for (Stmt& stmt : block) {
      if (is_leave(stmt)) {
        if (!only_breaks) out.push_back(assignment(flag(), boolean(true)));
        out.push_back(statement(Stmt::Kind::break_));
        break;
      }
      const bool leaves_inner_loop = stmt.kind == Stmt::Kind::loop && may_leave(stmt);
      inside_loop(stmt.body, only_breaks && stmt.kind != Stmt::Kind::loop);
      inside_loop(stmt.other, only_breaks && stmt.kind != Stmt::Kind::loop);
      out.push_back(std::move(stmt));
      if (leaves_inner_loop) out.push_back(break_unless(!flag()));
    }
    block = std::move(out);
  }

  Module& module_;
  int label_;
  Variable* flag_ = nullptr;
};

bool is_return(const Stmt& stmt) { return stmt.kind == Stmt::Kind::return_; }

/// NVIDIA's driver can confuse a `return` with another jump in its loop. In a compute shader, even a lone `return` in
/// a loop has lost a value that was stored both on its path and after the loop.
bool has_unsafe_return(const Target& target, const Stmt& stmt) {
  if (!is_loop(stmt) || target.dialect == Dialect::wgsl || !any_stmt(stmt.body, is_return)) return false;
  return target.stage == Stage::compute || any_stmt(stmt.body, [](const Stmt& inner) {
           return inner.kind == Stmt::Kind::break_ || inner.kind == Stmt::Kind::continue_ || is_loop(inner);
         });
}

///   before: loop { if (c) return x }
///   after:  returns = false; block { loop { if (c) { v = x; returns = true; leave } } }; if (returns) return v
void postpone_returns(Module& module, const Function& function, Block& block) {
  Block out;
  for (Stmt& stmt : block) {
    if (stmt.kind != Stmt::Kind::loop) {
      postpone_returns(module, function, stmt.body);
      postpone_returns(module, function, stmt.other);
    }
    if (!has_unsafe_return(module.target, stmt)) {
      out.push_back(std::move(stmt));
      continue;
    }
    Builder code(module, out);
    const Expr returns = code.var("returns", boolean(false));
    const Expr value = function.result != nullptr ? code.var("returned", any(function.result->type)) : Expr{};
    const int label = module.add_label();
    rewrite(stmt.body, [&](Stmt& inner, Block& body) {
      if (!is_return(inner)) return body.push_back(std::move(inner));
      if (value.exists()) body.push_back(assignment(value, std::move(inner.value)));
      body.push_back(assignment(returns, boolean(true)));
      body.push_back(leave(label));
    });
    code.add({.kind = Stmt::Kind::block, .label = label, .body = block_of(std::move(stmt))});
    code.give_if(returns, value);
  }
  block = std::move(out);
}

/// A temporary would have to be declared outside the loop.
bool fits_a_for(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::assign && stmt.target.variable->is_mutable && stmt.value.op != Op::array &&
         stmt.value.op != Op::any;
}

}  // namespace

void remove_blocks(Module& module, Block& code) {
  if (!any_stmt(code, [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::block; })) return;
  rewrite(code, [&](Stmt& stmt, Block& out) {
    if (stmt.kind != Stmt::Kind::block) return out.push_back(std::move(stmt));
    append(out, BlockRemover(module, stmt.label).remove(std::move(stmt.body)));
  });
}

void structure_jumps(Module& module) {
  const auto functions = functions_from(module.entry);
  const VariableSet shared = shared_variables(functions);
  for (Function* function : functions) {
    remove_blocks(module, function->body);
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (stmt.kind != Stmt::Kind::loop) return;
      // NVIDIA's driver can run a step after a `return`, which shows if it changes what another function reads.
      const bool would_show =
          std::ranges::any_of(stmt.other, [&](const Stmt& step) { return shared.contains(step.target.variable); }) &&
          any_stmt(stmt.body, is_return);
      if (!would_show && std::ranges::all_of(stmt.other, fits_a_for)) return;
      close_body(module, stmt);
      append(stmt.body, std::exchange(stmt.other, {}));
    });
    remove_blocks(module, function->body);
    postpone_returns(module, *function, function->body);
    remove_blocks(module, function->body);
    // naga wants a `return` after a loop, even one that nothing leaves.
    const bool may_end_in_loop = module.target.dialect == Dialect::wgsl && !function->body.empty() &&
                                 function->body.back().kind != Stmt::Kind::return_ && has_loop(function->body);
    if (function->result != nullptr && (falls_through(function->body) || may_end_in_loop)) {
      function->body.push_back(statement(Stmt::Kind::return_, any(function->result->type)));
    }
  }
}

}  // namespace kernelc::passes
