// Mesa's software renderer follows 80 branches within one another, and ignores the conditions of deeper ones without a
// word. A long `else if` or `?:` chain is that deep, and so is a run of early returns, which the driver makes into one.
//
// So a function's many returns, or a loop's many `continue`s, become leaving one block. Then long chains of selects are
// halved, and deep branches are cut into pieces that stand side by side. What is still too deep is refused.
//
//   before: if (a) { x } else if (b) { y } else { rest }
//   after:  reached = false;  if (a) { x } else if (b) { y } else { reached = true };  if (reached) { rest }
#include <span>

#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

/// Well short of the driver's limit, since exits, branches, selects and inlined calls add up.
constexpr int deepest = 20;
/// A chain is cut into pieces of this many branches. With a guard for each branch, SwiftShader takes minutes.
constexpr int links_together = 8;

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
struct Depths {
  [[nodiscard]] int of(const Expr& e) const {
    const bool branches = is_lazy(e.op) && (e.op != Op::select || selects_branch);
    int depth = e.op == Op::call ? functions.at(e.callee) : 0;
    for (const Expr& arg : e.args) depth = std::max(depth, of(arg) + (branches && &arg != &e.args.front() ? 1 : 0));
    return depth;
  }

  [[nodiscard]] int of(const Block& block) const {
    int depth = 0;
    int returns = 0;
    for (const Stmt& stmt : block) {
      for_each_operand(stmt, [&](const Expr& root) { depth = std::max(depth, returns + of(root)); });
      if (stmt.body.empty() && stmt.other.empty()) continue;
      depth = std::max(depth, returns + 1 + std::max(of(stmt.body), of(stmt.other)));
      if (has_stmt(stmt.body, Stmt::Kind::return_) || has_stmt(stmt.other, Stmt::Kind::return_)) ++returns;
    }
    return depth;
  }

  bool selects_branch;
  std::unordered_map<const Function*, int> functions;
};

}  // namespace

void gather_many_exits(Module& module) {
  if (module.target.quirks.max_nesting == 0) return;
  for (Function* function : functions_from(module.entry)) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (is_loop(stmt) && count_of(stmt.body, Stmt::Kind::continue_) > deepest) close_body(module, stmt);
    });
    if (count_of(function->body, Stmt::Kind::return_) > deepest) gather_returns(module, *function);
  }
}

void flatten_branches(Module& module) {
  const Dialect dialect = module.target.dialect;
  const int limit = module.target.quirks.max_nesting;
  // The parsers of WGSL and GLSL ES have limits too, on any driver.
  if (limit == 0 && dialect != Dialect::wgsl && dialect != Dialect::glsl_es_300) return;
  Depths depths{.selects_branch = dialect != Dialect::wgsl};
  for (Function* function : functions_from(module.entry)) {
    for_each_stmt(function->body, [](Stmt& stmt) { for_each_operand(stmt, halve_selects); });
    Builder code(module, function->body);
    add_flat(code, std::exchange(function->body, {}), boolean(true));
    depths.functions[function] = depths.of(function->body);
  }
  const int depth = depths.functions.at(module.entry);
  if (limit == 0 || depth <= limit) return;
  module.refuse(module.span,
                fmt::format("with its helpers inlined, this kernel's branches and loops nest {} deep, and a software "
                            "renderer's limit is {}",
                            depth, limit),
                module.target.is_for_page ? "a page may run on such a renderer, so turn a chain of helpers into a loop"
                                          : "run it on a GPU, or turn a chain of helpers into a loop");
}

}  // namespace kernelc::passes::quirks
