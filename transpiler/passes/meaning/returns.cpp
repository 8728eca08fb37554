// A shader's result is a variable, not a returned value. Helpers keep their returns.
//
//   before: if (c) { return 0 }; return x
//   after:  if (c) { kernelResult = 0; return }; kernelResult = x
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {

void store_returns(Module& module) {
  // Gives each component of these results the next of the values, or `otherwise` if there are none.
  const auto store = [](Builder code, std::span<Variable*> results, std::vector<Expr> values, double otherwise,
                        Span span) {
    auto next = values.begin();
    for (Variable* result : results) {
      for (int i = 0; i < result->element_count(); ++i) {
        Expr component = load(result, result->rank() == 0 ? list() : list(number(i)));
        code.add(assignment(std::move(component), values.empty() ? number(otherwise) : std::move(*next++), span));
      }
    }
  };
  const std::span results(module.results);
  Block body = std::exchange(module.kernel->body, {});
  insert_before_each(module, body, [&](Stmt& stmt, Builder& code) {
    if (stmt.kind != Stmt::Kind::return_) return;
    // Nobody sees the results of a thread that has failed, and a NaN among them would change their type.
    const double otherwise = stmt.value.exists() ? 0 : not_a_number;
    store(code, results.first(module.returned_outputs), std::exchange(stmt.value, {}).args, otherwise, stmt.span);
  });
  if (!body.empty() && body.back().kind == Stmt::Kind::return_) body.pop_back();

  // A colour, or a kernel map's part, is 0 in a thread that never sets it.
  Builder code(module, module.kernel->body);
  store(code, results.subspan(module.returned_outputs), {}, 0, {});
  code.add(std::move(body));
}

}  // namespace kernelc::passes
