// The optimiser works on one piece of code with no calls, so that it sees through helpers.
#include "ir/inline.hpp"

#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {

Inlined inline_kernel(Module& module) {
  std::unordered_map<const Variable*, Variable*> copies;
  const auto copy_of = [&](const Variable* variable) {
    Variable*& copy = copies[variable];
    if (copy == nullptr) (copy = module.copy_variable(*variable))->space = AddressSpace::local;
    return copy;
  };
  Inlined result{.code = block_of(inlined_body(module, *module.kernel, every_function))};
  for_each_mention(result.code, [&](Expr& e) {
    if (e.variable->is_private()) e.variable = copy_of(e.variable);
  });
  for (const Variable* original : module.results) result.results.push_back(copy_of(original));
  return result;
}

}  // namespace kernelc::passes
