#include "ir/control_flow.hpp"

#include <map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::ir {

void open_condition(Stmt& loop) {
  if (!loop.value.is(1)) prepend(loop.body, break_unless(std::exchange(loop.value, boolean(true))));
}

void replace_own_jumps(Block& loop_body, Stmt::Kind kind, int label) {
  for (Stmt& stmt : loop_body) {
    if (stmt.kind == kind) stmt = leave(label, stmt.span);
    if (stmt.kind == Stmt::Kind::loop) continue;
    replace_own_jumps(stmt.body, kind, label);
    replace_own_jumps(stmt.other, kind, label);
  }
}

void replace_returns(Block& body, Variable* result, int label) {
  rewrite(body, [&](Stmt& stmt, Block& out) {
    if (stmt.kind != Stmt::Kind::return_) return out.push_back(std::move(stmt));
    if (stmt.value.exists()) out.push_back(assignment(result, std::move(stmt.value)));
    out.push_back(leave(label));
  });
}

void close_body(Module& module, Stmt& loop) {
  if (!has_own_jump(loop.body, Stmt::Kind::continue_)) return;
  const int label = module.add_label();
  replace_own_jumps(loop.body, Stmt::Kind::continue_, label);
  loop.body = block_of(labelled(label, std::move(loop.body)));
}

void relabel(Module& module, Block& block) {
  std::map<int, int> labels;
  for_each_stmt(block, [&](Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::block) stmt.label = labels[stmt.label] = module.add_label();
    if (stmt.kind == Stmt::Kind::leave && labels.contains(stmt.label)) stmt.label = labels[stmt.label];
  });
}

}  // namespace kernelc::ir
