#include "passes/quirks/constant_indices.hpp"

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// A guard may have done it already.
bool is_clamped(const Expr& index, int last) {
  return index.op == Op::convert && index.args[0].op == Op::min && index.args[0].type == Type::u32 &&
         index.args[0].args[1].is(last);
}

}  // namespace

void clamp_local_indices(Module& module) {
  for (Function* function : functions_from(module.entry)) {
    for_each_mention(function->body, [](Expr& e) {
      const Variable& array = *e.variable;
      if (e.args.empty() || (!array.is_private() && array.storage != Storage::table)) return;
      Expr& index = e.args[0];
      const int last = array.element_count() - 1;
      if (!is_clamped(index, last)) index = convert(Type::i32, minimum(convert(Type::u32, std::move(index)), last));
    });
  }
}

}  // namespace kernelc::passes
