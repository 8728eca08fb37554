// No target has labelled blocks. Where it can, leaving one becomes an `else`; elsewhere it travels by a flag.
//
//   before: block { if (c) { a; leave }; b }
//   after:  if (c) { a } else { b }
//
//   before: block { loop { if (c) leave }; b }
//   after:  left = false; loop { if (c) { left = true; break } }; if (!left) { b }
//
// A loop's step also keeps only what the header of a `for` can hold; any other moves to the end of the body.
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

/// A longer run of exits uses the flag, since each `else` nests one deeper.
constexpr int deepest_else = 48;

class BlockRemover {
 public:
  BlockRemover(Module& module, int label) : module_(module), label_(label) {}

  Block remove(Block body) {
    outside_loops(body, true, 0);
    if (flag_ != nullptr) prepend(body, assignment(flag_, boolean(false)));
    return body;
  }

 private:
  [[nodiscard]] bool is_leave(const Stmt& stmt) const { return stmt.kind == Stmt::Kind::leave && stmt.label == label_; }

  [[nodiscard]] bool may_leave(const Stmt& stmt) const {
    const auto test = [&](const Stmt& inner) { return is_leave(inner); };
    return is_leave(stmt) || any_stmt(stmt.body, test) || any_stmt(stmt.other, test);
  }

  Expr flag() {
    if (flag_ == nullptr) flag_ = module_.add_mutable("left", Type::boolean);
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

/// A temporary would have to be declared outside the loop.
bool fits_a_for(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::assign && stmt.target.variable->is_mutable && stmt.value.op != Op::array &&
         stmt.value.op != Op::any;
}

}  // namespace

void remove_blocks(Module& module, Block& code) {
  if (!has_stmt(code, Stmt::Kind::block)) return;
  rewrite(code, [&](Stmt& stmt, Block& out) {
    if (stmt.kind != Stmt::Kind::block) return out.push_back(std::move(stmt));
    append(out, BlockRemover(module, stmt.label).remove(std::move(stmt.body)));
  });
}

void move_steps_into_bodies(Module& module, Block& code, const std::function<bool(const Stmt& loop)>& must_move) {
  for_each_stmt(code, [&](Stmt& stmt) {
    if (!is_loop(stmt) || !must_move(stmt)) return;
    close_body(module, stmt);
    append(stmt.body, std::exchange(stmt.other, {}));
  });
  remove_blocks(module, code);
}

void structure_jumps(Module& module) {
  const auto has_long_step = [](const Stmt& loop) { return !std::ranges::all_of(loop.other, fits_a_for); };
  for (Function* function : functions_from(module.entry)) {
    remove_blocks(module, function->body);
    move_steps_into_bodies(module, function->body, has_long_step);
  }
}

// Flags hide that every path has returned, and WGSL's validator wants a `return` even after a loop that nothing leaves.
void end_with_returns(Module& module) {
  for (Function* function : functions_from(module.entry)) {
    Block& body = function->body;
    const bool may_end_in_loop =
        module.target.dialect == Dialect::wgsl && has_loop(body) && body.back().kind != Stmt::Kind::return_;
    if (function->result != nullptr && (falls_through(body) || may_end_in_loop))
      body.push_back(statement(Stmt::Kind::return_, any(function->result->type)));
  }
}

}  // namespace kernelc::passes
