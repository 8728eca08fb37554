// Mesa 22's llvmpipe may step a loop's counter before an access to a local array that the counter indexes. An index
// that is computed from the counter is safe.
//
//   before: t[i] = x; i++
//   after:  t[i ^ hiddenZero] = x; i++
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

void compute_local_indices(Module& module) {
  if (!module.target.quirks.steps_counters_early) return;
  for_each_mention(module.entry, [&](Expr& e) {
    if (e.args.empty() || (!e.variable->is_private() && e.variable->space != AddressSpace::table)) return;
    if (!e.args[0].is_constant()) e.args[0] = std::move(e.args[0]) ^ convert(Type::i32, module.hidden_zero());
  });
}

}  // namespace kernelc::passes::quirks
