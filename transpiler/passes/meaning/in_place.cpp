// A result may overwrite an input, and so save an array, if the two have one layout and each thread reads only its own
// cell of that input.
//
//   a[x] + b[0]    may overwrite a
//   a[x] + a[0]    may not: thread 0 could have written a[0] already
#include "ir/analysis/accesses.hpp"
#include "ir/analysis/definitions.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {

/// Sets Reflection::in_place if Signature::overwrites can be granted.
void decide_in_place(Module& module) {
  const Signature& signature = module.signature;
  Reflection& reflection = module.reflection;
  if (!signature.overwrites || signature.regional || signature.reduce || module.target.stage != Stage::compute ||
      reflection.outputs.empty())
    return;
  const Input& input = reflection.inputs.at(*signature.overwrites);
  const Output& output = reflection.outputs.front();
  const int rank = reflection.grid_rank;
  // Two words are read and written through views of different types, and WebGPU refuses to bind both.
  if (module.results.front()->type == Type::wide) return;
  if (input.changed || input.type.element != output.element ||
      input.type.rank != rank + (output.components > 0 ? 1 : 0))
    return;

  const Definitions definitions(module.kernel);
  const auto reads_own_cell = [&](const ArrayAccess& access) {
    if (access.kind != ArrayAccess::Kind::read) return false;
    for (int axis = 0; axis < rank; ++axis) {
      if (definitions.origin_of(access.node->args[rank - 1 - axis]).variable != module.thread.at(axis)) return false;
    }
    return true;
  };
  reflection.in_place = std::ranges::all_of(array_uses(module.kernel), [&](const ArrayUse& use) {
    const bool is_overwritten = use.array->space == AddressSpace::input && use.array->index == *signature.overwrites;
    return !is_overwritten || std::ranges::all_of(use.accesses, reads_own_cell);
  });
}

}  // namespace kernelc::passes
