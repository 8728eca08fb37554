#include "lower/failures.hpp"

#include <utility>

#include "ir/walk.hpp"

namespace kernelc::lower {
namespace {

using ir::Stmt;

/// A fault that stands under no condition, and after no jump.
const Stmt* certain_fault(const ir::Block& block) {
  const auto is_jump = [](const Stmt& stmt) { return stmt.is_jump(); };
  for (const Stmt& stmt : block) {
    if (stmt.kind == Stmt::Kind::fault) return &stmt;
    if (const Stmt* fault = stmt.value.op == Op::call ? certain_fault(stmt.value.callee->body) : nullptr) return fault;
    if (stmt.is_jump() || ir::any_stmt(stmt.body, is_jump) || ir::any_stmt(stmt.other, is_jump)) break;
  }
  return nullptr;
}

}  // namespace

void fail_if(ir::Builder& code, Expr condition, Span span, std::string message, std::string help) {
  if (condition.is(0)) return;
  Stmt fault = ir::fault(ir::number(code.module.add_fault(span, std::move(message), std::move(help))), ir::number(0));
  fault.span = span;
  code.add(condition.is(1) ? std::move(fault) : ir::branch(std::move(condition), ir::block_of(std::move(fault))));
}

void refuse_certain_failure(const ir::Module& module) {
  const Stmt* fault = certain_fault(module.kernel->body);
  if (fault == nullptr) return;
  const FaultSite& site = module.reflection.faults.at(static_cast<std::size_t>(fault->value.args.front().value));
  module.refuse(fault->span, site.message, site.help);
}

}  // namespace kernelc::lower
