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

Block inline_with_stores(Module& module) {
  Inlined kernel = inline_kernel(module);
  Cell cell{integer(0), integer(0), integer(0)};
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis)
    cell.at(axis) = load(module.thread.at(axis)) - integer(module.call->origin.at(axis));
  Builder code(module, kernel.code);
  std::swap(module.results, kernel.results);
  store_results(code, position_of(module, cell));
  std::swap(module.results, kernel.results);
  return std::move(kernel.code);
}

}  // namespace kernelc::passes
