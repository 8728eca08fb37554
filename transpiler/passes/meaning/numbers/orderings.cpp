// A read outside an array gives NaN, which a word cannot hold, so each doubtful read of integers costs a float or a
// double. Most are inside for the call at hand, and this assumes what makes them so. The host checks it at each call.
//
//   ids[this.thread.x]      assumes output.x - 1 < ids.length
//   table[byte]             assumes 255 < table.length
#include "ir/analysis/transfer.hpp"
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

/// One read's value may be the index of the next.
constexpr int most_rounds = 3;

std::vector<const Expr*> doubtful_reads(Module& module) {
  std::vector<const Expr*> reads;
  for_each_expr(module.kernel, [&](const Expr& e) {
    if (e.op == Op::load && e.variable->storage == Storage::input && is_word(e.variable->type) && !is_inside(module, e))
      reads.push_back(&e);
  });
  return reads;
}

/// Returns whether it assumed anything.
bool assume_inside(Module& module, const Expr& read, int axis) {
  const Fact& index = read.args[axis].fact;
  const Variable* length = module.length(*read.variable, axis).variable;
  if (length == nullptr || !index.within(0, infinity) || is_inside(module, *read.variable, axis, index)) return false;
  if (index.limit != nullptr) {
    const Ordering ordering{index.limit->quantity, index.limit_offset, length->quantity};
    if (holds(ordering, *module.call)) {
      module.reflection.orderings.push_back(ordering);
      return true;
    }
  }
  if (index.high >= value_of(length->quantity, *module.call)) return false;
  module.assume(length->quantity, index.high + 1, infinity);
  return true;
}

}  // namespace

void let_scalars_be_limits(Module& module) {
  for (const auto& [quantity, uniform] : module.uniforms()) {
    if (quantity.kind == Quantity::Kind::scalar && uniform->fact.fits_word()) uniform->make_own_limit();
  }
}

void assume_integer_reads_inside(Module& module) {
  const Signature& signature = module.signature;
  if (!signature.host_recompiles || module.call == nullptr || signature.bounds != Bounds::nan) return;
  if (doubtful_reads(module).empty()) return;
  let_scalars_be_limits(module);
  analyse_with_turns(module);
  for (int round = 0; round < most_rounds; ++round) {
    bool assumed = false;
    for (const Expr* read : doubtful_reads(module)) {
      for (int axis = 0; axis < read->variable->rank(); ++axis) assumed = assume_inside(module, *read, axis) || assumed;
    }
    if (!assumed) return;
    analyse_with_turns(module);
  }
}

}  // namespace kernelc::passes::numbers
