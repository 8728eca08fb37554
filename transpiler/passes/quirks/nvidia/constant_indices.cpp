// NVIDIA's driver rejects a shader in which it finds a constant index outside an array, even on a path that is never
// taken. It inlines, unrolls and folds first, so any index may turn out to be such a constant. Each index of an array
// that the shader declares is therefore clamped, which changes no access that runs.
//
//   before: if (i < 4) { v[i] = x }
//   after:  if (i < 4) { v[min(uint(i), 3)] = x }
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

void clamp_local_indices(Module& module) {
  for_each_mention(module.entry, [](Expr& e) {
    const Variable& array = *e.variable;
    if (e.args.empty() || (!array.is_private() && array.space != AddressSpace::table)) return;
    Expr& index = e.args[0];
    const int last = array.element_count() - 1;
    const bool is_clamped_by_guard = index.op == Op::convert && index.args[0].op == Op::min &&
                                     index.args[0].type == Type::u32 && index.args[0].args[1].is(last);
    if (!is_clamped_by_guard) index = convert(Type::i32, minimum(convert(Type::u32, std::move(index)), last));
  });
}

}  // namespace kernelc::passes::quirks
