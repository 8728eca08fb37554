#include "ir/rewrite.hpp"

namespace kernelc::ir {
namespace {

struct Hoister {
  void visit(Stmt& stmt, Block& out) {
    for (Expr& index : stmt.target.args) visit(index, Type::none, false, out);
    if (!stmt.value.exists()) return;
    const bool sets_variable = stmt.assigns() && stmt.target.variable->is_private();
    if (stmt.kind != Stmt::Kind::loop) {
      return visit(stmt.value, sets_variable ? stmt.target.type : Type::none,
                   stmt.assigns() || stmt.kind == Stmt::Kind::evaluate, out);
    }
    Block before;
    visit(stmt.value, Type::none, false, before);
    if (before.empty()) return;
    open_condition(stmt);
    append(before, std::move(stmt.body));
    stmt.body = std::move(before);
  }

  void visit(Expr& e, Type assigned, bool is_root, Block& out) {
    const bool is_chosen = test(e, {.is_assigned = assigned == e.type, .is_root = is_root});
    if (is_chosen) assigned = e.type;
    if (e.op == Op::call || e.op == Op::native) assigned = Type::none;
    if (is_lazy(e.op)) return visit_lazy(e, assigned, is_chosen, out);
    for (Expr& arg : e.args) visit(arg, assigned, false, out);
    if (is_chosen) {
      Expr named = temporary(e);
      const Span span = e.span;
      out.push_back(assignment(named, std::exchange(e, named), span));
    }
  }

  void visit_lazy(Expr& e, Type assigned, bool is_chosen, Block& out) {
    visit(e.args[0], Type::none, false, out);
    std::array<Block, 2> arms;
    for (std::size_t i = 1; i < e.args.size(); ++i) visit(e.args[i], assigned, false, arms.at(i - 1));
    if (!is_chosen && arms[0].empty() && arms[1].empty()) return;
    const Expr named = temporary(e);
    arms[0].push_back(assignment(named, std::move(e.args[1])));
    arms[1].push_back(assignment(named, e.op == Op::select ? std::move(e.args[2]) : boolean(e.op == Op::or_)));
    if (e.op == Op::or_) std::swap(arms[0], arms[1]);
    out.push_back(branch(std::move(e.args[0]), std::move(arms[0]), std::move(arms[1]), e.span));
    e = named;
  }

  Expr temporary(const Expr& e) { return with_fact(load(module.add_variable("value", e.type)), e.fact); }

  Module& module;
  const HoistTest& test;
};

}  // namespace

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

void hoist(Module& module, Block& block, const HoistTest& test) {
  insert_before_each(module, block, [&](Stmt& stmt, Builder& code) {
    Hoister{module, test}.visit(stmt, code.block());
  });
}

Block labelled_if_left(int label, Block body) {
  if (!body.empty() && body.back().kind == Stmt::Kind::leave && body.back().label == label) body.pop_back();
  return has_leave(body, label) ? block_of(labelled(label, std::move(body))) : std::move(body);
}

}  // namespace kernelc::ir
