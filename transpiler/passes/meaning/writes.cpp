// Decides what a kernel's writes to its arguments mean among all its threads.
//
//   a[x][k] += a[x][k - 1]     stays as it is: no other thread touches row x
//   bins[v[x]] += w[x]         becomes an atomic: other threads may add to that cell, and their order does not matter
//   out[to[x]] = v             stays a store: if threads store to one cell, one of them wins
//   a[x + 1] = a[x]            is refused: what it reads depends on which thread runs first
#include "ir/analysis/ranges.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/meaning/meaning.hpp"
#include "passes/meaning/writes/steps.hpp"

namespace kernelc::passes {

void order_writes(Module& module) {
  if (!any_stmt(functions_from(module.kernel), writes::is_store)) return;
  analyse_ranges(module, *module.kernel);
  prune(module, *module.kernel);
  writes::join_updates(module);
  const auto shared = writes::find_shared_updates(module);
  insert_before_each(module, module.kernel, [&](Stmt& stmt, Builder& code) {
    if (!shared.contains(&stmt)) return;
    writes::Update update = writes::update_in(module, stmt).value();
    Expr operation = std::move(stmt.target);
    operation.op = Op::atomic;
    operation.is_update = true;
    operation.value = static_cast<double>(update.kind);
    operation.args.push_back(std::move(update.operand));
    writes::check_operand(code, operation);
    stmt = statement(Stmt::Kind::evaluate, std::move(operation), stmt.span);
  });
  remove_dead_code(*module.kernel);
  writes::keep_whole_numbers(module);
}

}  // namespace kernelc::passes
