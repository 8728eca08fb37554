// Questions about IR, and pieces of it, that several passes share.
#pragma once

#include "ir/walk.hpp"

namespace kernelc::passes {

inline bool is_loop(const ir::Stmt& stmt) { return stmt.kind == ir::Stmt::Kind::loop; }
inline bool has_loop(const ir::Block& block) { return ir::any_stmt(block, is_loop); }

inline bool is_guarded_read(const ir::Expr& e) { return e.op == ir::Op::load && !e.args.empty() && !e.is_inside; }

/// Orders variables alike in every run, which their addresses do not.
struct ById {
  bool operator()(const ir::Variable* a, const ir::Variable* b) const { return a->id < b->id; }
};

/// An atomic whose index, the first operand, needs no guard.
inline ir::Expr atomic(ir::Atomic kind, ir::Variable* array, std::vector<ir::Expr> operands) {
  return {.op = ir::Op::atomic,
          .type = array->type,
          .is_inside = true,
          .value = static_cast<double>(kind),
          .variable = array,
          .args = std::move(operands)};
}

}  // namespace kernelc::passes
