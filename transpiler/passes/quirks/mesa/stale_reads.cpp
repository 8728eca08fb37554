// Mesa 22's llvmpipe may reuse, after a loop, a read of a `readonly` buffer that the loop made on its way out. But it
// keeps only what the last turn read, which is 0 in each lane that had already left. It reuses no such read of a buffer
// that could have changed.
//
//   before: readonly buffer ends; loop i < ends[x] { ... }; count = ends[x] - start
//   after:  buffer ends; the same code
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

void declare_writable(const Expr& e) {
  if (e.op == Op::call) for_each_expr(e.callee->body, declare_writable);
  if (e.variable != nullptr && e.variable->space == AddressSpace::buffer) e.variable->is_mutable = true;
}

}  // namespace

void repeat_reads_after_loops(Module& module) {
  // WebGPU holds a shader to the access that its bindings declare.
  if (!module.target.quirks.reuses_stale_reads || module.target.dialect == Dialect::wgsl) return;
  const auto is_exit = [](const Stmt& stmt) { return stmt.is_jump() && stmt.kind != Stmt::Kind::continue_; };
  for_each_stmt(module.entry, [&](const Stmt& stmt) {
    if (!is_loop(stmt)) return;
    for_each_node(stmt.value, declare_writable);
    if (any_stmt(stmt.body, is_exit)) for_each_expr(stmt.body, declare_writable);
  });
}

}  // namespace kernelc::passes::quirks
