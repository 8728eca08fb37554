#include "passes/meaning/numbers/helper.hpp"

#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

Expr call_new_helper(Module& module, std::string name, std::vector<Expr> arguments, Span span, const HelperBody& body) {
  Function* helper = module.add_function(std::move(name));
  helper->is_pure = true;
  helper->result = module.add_variable("result", Type::number);
  std::vector<Expr> parameters;
  while (parameters.size() < arguments.size()) {
    helper->parameters.push_back(module.add_variable("given", Type::number, {}, Storage::parameter));
    parameters.push_back(load(helper->parameters.back()));
  }
  Builder code(module, helper->body);
  body(code, parameters);
  for_each_expr(helper->body, [&](Expr& e) { e.span = span; });
  return call(helper, std::move(arguments), span);
}

}  // namespace kernelc::passes::numbers
