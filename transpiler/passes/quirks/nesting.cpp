#include "passes/quirks/nesting.hpp"

#include <fmt/format.h>

#include <span>
#include <unordered_map>
#include <utility>

#include "ir/analysis/loops.hpp"
#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// Well short of the driver's limit, since exits, branches, selects and inlined calls add up.
constexpr int deepest = 20;
/// A chain is cut into pieces of this many branches. With a guard for each branch, SwiftShader takes minutes.
constexpr int links_together = 8;

/// NVIDIA's driver compiles this many copies of a helper in no time, and sixteen times as many in half a second.
constexpr double most_inlined_copies = 256;

int count_of(const Block& block, Stmt::Kind kind) {
  int count = 0;
  for_each_stmt(block, [&](const Stmt& stmt) { count += stmt.kind == kind ? 1 : 0; });
  return count;
}

void gather_returns(Module& module, Function& function) {
  Block body = std::exchange(function.body, {});
  Builder code(module, function.body);
  const Expr result = function.result != nullptr ? code.var("returned", any(function.result->type)) : Expr{};
  const int label = module.add_label();
  replace_returns(body, result.variable, label);
  code.add({.kind = Stmt::Kind::block, .label = label, .body = std::move(body)});
  if (result.exists()) code.give(result);
}

bool nests_deeper(const Stmt& stmt, int levels) {
  if (stmt.kind == Stmt::Kind::if_ && --levels < 0) return true;
  const auto does = [&](const Stmt& inner) { return nests_deeper(inner, levels); };
  return std::ranges::any_of(stmt.body, does) || std::ranges::any_of(stmt.other, does);
}

bool is_deep(const Stmt& stmt) { return nests_deeper(stmt, deepest); }

/// The one deep arm of a branch, or of a branch that ends that arm, and so on for up to `links` branches. Nothing in
/// the statement runs after that arm, so the arm may as well follow the statement. Null if there is none.
Block* deep_tail(Stmt& stmt, int links) {
  if (stmt.kind != Stmt::Kind::if_ || links == 0) return nullptr;
  const bool is_in_body = std::ranges::any_of(stmt.body, is_deep);
  if (is_in_body == std::ranges::any_of(stmt.other, is_deep)) return nullptr;
  Block& arm = is_in_body ? stmt.body : stmt.other;
  Block* further = std::none_of(arm.begin(), arm.end() - 1, is_deep) ? deep_tail(arm.back(), links - 1) : nullptr;
  return further != nullptr ? further : &arm;
}

/// Adds the block, to run where `guard` holds.
void add_flat(Builder& code, Block block, const Expr& guard) {
  Block shallow;
  const auto flush = [&] {
    if (!shallow.empty()) code.when(guard, [&] { code.add(std::exchange(shallow, {})); });
  };
  for (Stmt& stmt : block) {
    if (Block* tail = deep_tail(stmt, links_together)) {
      const Expr reached = code.var("reached", boolean(false));
      Block rest = std::exchange(*tail, block_of(assignment(reached, boolean(true))));
      shallow.push_back(std::move(stmt));
      flush();
      add_flat(code, std::move(rest), reached);
      continue;
    }
    if (is_deep(stmt) && stmt.kind == Stmt::Kind::if_) {
      flush();
      const Expr taken = code.var("taken", guard && std::move(stmt.value));
      const Expr passed = stmt.other.empty() ? Expr{} : code.var("passed", guard && !taken);
      add_flat(code, std::move(stmt.body), taken);
      add_flat(code, std::move(stmt.other), passed);
      continue;
    }
    if (is_deep(stmt)) stmt.body = code.collect([&] { add_flat(code, std::move(stmt.body), boolean(true)); });
    shallow.push_back(std::move(stmt));
  }
  flush();
}

struct Arm {
  Expr test;
  Expr value;
};

/// The value of the first arm whose test holds, or else `otherwise`.
Expr first_that_holds(std::span<Arm> arms, Expr otherwise) {
  if (arms.size() <= deepest) {
    for (auto arm = arms.rbegin(); arm != arms.rend(); ++arm)
      otherwise = select(std::move(arm->test), std::move(arm->value), std::move(otherwise));
    return otherwise;
  }
  const std::span<Arm> front = arms.first(arms.size() / 2);
  Expr is_in_front = boolean(false);
  for (const Arm& arm : front) is_in_front = std::move(is_in_front) || arm.test;
  return select(std::move(is_in_front), first_that_holds(front.first(front.size() - 1), std::move(front.back().value)),
                first_that_holds(arms.subspan(front.size()), std::move(otherwise)));
}

void halve_selects(Expr& e) {
  if (e.op != Op::select) {
    for (Expr& arg : e.args) halve_selects(arg);
    return;
  }
  std::vector<Expr*> links;
  for (Expr* link = &e; link->op == Op::select; link = &link->args[2]) {
    halve_selects(link->args[0]);
    halve_selects(link->args[1]);
    links.push_back(link);
  }
  halve_selects(links.back()->args[2]);
  if (links.size() <= deepest) return;
  std::vector<Arm> arms;
  arms.reserve(links.size());
  for (Expr* link : links) arms.push_back({std::move(link->args[0]), std::move(link->args[1])});
  e = first_that_holds(arms, std::move(links.back()->args[2]));
}

/// How deep the driver sees code to be, once it has inlined the calls and removed the returns.
class Depths {
 public:
  explicit Depths(const Module& module) : selects_branch_(module.target.dialect != Dialect::wgsl) {
    for (const Function* function : functions_from(module.entry)) functions_[function] = of(function->body);
  }

  [[nodiscard]] int of(const Function* function) const { return functions_.at(function); }

 private:
  [[nodiscard]] int of(const Expr& e) const {
    const bool branches = is_lazy(e.op) && (e.op != Op::select || selects_branch_);
    int depth = e.op == Op::call ? of(e.callee) : 0;
    for (const Expr& arg : e.args) depth = std::max(depth, of(arg) + (branches && &arg != &e.args.front() ? 1 : 0));
    return depth;
  }

  [[nodiscard]] int of(const Block& block) const {
    const auto is_return = [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::return_; };
    int depth = 0;
    int returns = 0;
    for (const Stmt& stmt : block) {
      for_each_operand(stmt, [&](const Expr& root) { depth = std::max(depth, returns + of(root)); });
      if (stmt.body.empty() && stmt.other.empty()) continue;
      depth = std::max(depth, returns + 1 + std::max(of(stmt.body), of(stmt.other)));
      if (any_stmt(stmt.body, is_return) || any_stmt(stmt.other, is_return)) ++returns;
    }
    return depth;
  }

  bool selects_branch_;
  std::unordered_map<const Function*, int> functions_;
};

}  // namespace

void gather_exits(Module& module) {
  const auto is_too_many = [&](int exits) { return module.target.quirks.max_nesting != 0 && exits > deepest; };
  std::unordered_map<const Function*, double> copies;
  for (Function* function : functions_from(module.entry)) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (module.target.quirks.max_nesting == 0 || stmt.kind != Stmt::Kind::loop) return;
      if (is_too_many(count_of(stmt.body, Stmt::Kind::continue_))) close_body(module, stmt);
    });
    double inner = 1;
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op == Op::call) inner = std::max(inner, copies.at(e.callee));
    });
    const int returns = count_of(function->body, Stmt::Kind::return_);
    const double multiplied = inner * (returns + (falls_through(function->body) ? 1 : 0));
    const bool explodes =
        module.target.dialect != Dialect::wgsl && multiplied > std::max(inner, most_inlined_copies) && inner > 1;
    if (explodes || is_too_many(returns)) {
      gather_returns(module, *function);
      copies[function] = inner;
    } else {
      copies[function] = multiplied;
    }
  }
}

void flatten_branches(Module& module) {
  const Dialect dialect = module.target.dialect;
  if (module.target.quirks.max_nesting == 0 && dialect != Dialect::wgsl && dialect != Dialect::glsl_es_300) return;
  for (Function* function : functions_from(module.entry)) {
    Block& body = function->body;
    for_each_stmt(body, [](Stmt& stmt) { for_each_operand(stmt, halve_selects); });
    Builder code(module, body);
    add_flat(code, std::exchange(body, {}), boolean(true));
    // The guards hide that every path has returned.
    if (function->result != nullptr && falls_through(body)) code.give(any(function->result->type));
  }
}

void check_nesting(const Module& module) {
  if (module.target.quirks.max_nesting == 0) return;
  const int depth = Depths(module).of(module.entry);
  if (depth <= module.target.quirks.max_nesting) return;
  module.refuse(module.span,
                fmt::format("with its helpers inlined, this kernel's branches and loops nest {} deep, and a software "
                            "renderer's limit is {}",
                            depth, module.target.quirks.max_nesting),
                !module.target.is_for_page
                    ? "run it on a GPU, or turn a chain of helpers into a loop"
                    : "a page may run on such a renderer, so turn a chain of helpers into a loop");
}

}  // namespace kernelc::passes
