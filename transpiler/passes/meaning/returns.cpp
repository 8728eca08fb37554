#include "passes/meaning/returns.hpp"

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// Assigns each component of results `first` up to `end` the next value.
template <typename Next>
void assign_results(const Module& module, std::size_t first, std::size_t end, Block& out, Span span, const Next& next) {
  for (std::size_t i = first; i < end; ++i) {
    Variable* result = module.results[i];
    for (int component = 0; component < result->element_count(); ++component) {
      out.push_back(assignment(load(result, result->rank() == 0 ? list() : list(number(component))), next(), span));
    }
  }
}

}  // namespace

void store_returns(Module& module) {
  Block& body = module.kernel->body;
  rewrite(body, [&](Stmt& stmt, Block& out) {
    if (stmt.kind == Stmt::Kind::return_) {
      std::vector<Expr> values = std::exchange(stmt.value, {}).args;
      auto value = values.begin();
      assign_results(module, 0, module.returned_outputs, out, stmt.span,
                     [&] { return values.empty() ? number(not_a_number) : std::move(*value++); });
    }
    out.push_back(std::move(stmt));
  });
  if (!body.empty() && body.back().kind == Stmt::Kind::return_) body.pop_back();

  // A colour, or a kernel map's part, is 0 in a thread that never sets it.
  Block start;
  assign_results(module, module.returned_outputs, module.results.size(), start, {}, [] { return number(0); });
  append(start, std::move(body));
  body = std::move(start);
}

}  // namespace kernelc::passes
