// A result may overwrite an input, and so save an array, if the two have one layout and each thread reads only its own
// cell of that input.
//
//   a[x] + b[0]    may overwrite a
//   a[x] + a[0]    may not: thread 0 could have written a[0] already
#include "ir/analysis/accesses.hpp"
#include "ir/analysis/definitions.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

void find_cellwise_inputs(Module& module) {
  const int rank = module.reflection.grid_rank;
  const Definitions definitions(module.kernel);
  const auto reads_own_cell = [&](const ArrayAccess& access) {
    if (access.kind != ArrayAccess::Kind::read || std::ssize(access.node->args) < rank) return false;
    for (int axis = 0; axis < rank; ++axis) {
      if (definitions.origin_of(access.node->args[rank - 1 - axis]).variable != module.thread.at(axis)) return false;
    }
    return true;
  };
  for (const ArrayUse& use : array_uses(module.kernel)) {
    if (use.array->space == AddressSpace::input && !std::ranges::all_of(use.accesses, reads_own_cell))
      module.reflection.inputs.at(use.array->index).is_cellwise = false;
  }
}

}  // namespace

/// Sets each Input::is_cellwise, and Reflection::in_place if Signature::overwrites can be granted.
void decide_in_place(Module& module) {
  find_cellwise_inputs(module);
  const Signature& signature = module.signature;
  Reflection& reflection = module.reflection;
  if (!signature.overwrites || signature.regional || signature.reduce || module.target.stage != Stage::compute ||
      reflection.outputs.empty())
    return;
  const Input& input = reflection.inputs.at(*signature.overwrites);
  const Output& output = reflection.outputs.front();
  // Two words are read and written through views of different types, and WebGPU refuses to bind both.
  if (module.results.front()->type == Type::wide) return;
  reflection.in_place = input.is_cellwise && !input.changed && input.type.element == output.element &&
                        input.type.rank == reflection.grid_rank + (output.components > 0 ? 1 : 0);
}

}  // namespace kernelc::passes
