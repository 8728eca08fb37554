// Tells the user what a tiled schedule does, in the remarks that `--explain` prints.
#include <set>

#include "passes/legalise/legalise.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {

void explain(Module& module, const Tiles& layout) {
  const std::int64_t border = region_of(module).cells() - layout.interior.cells();
  module.report(Severity::remark, module.span, (layout.cells() > 1 ? "blocked: " : "tuned: ") + describe(layout),
                border == 0 ? "" : fmt::format("{} cells near the edges keep their guards", border));

  const ThreadsWithin threads(module, layout.interior);
  Block converted = module.entry->body;
  remove_blocks(module, converted);
  if_convert(module, converted);
  simplify(module, converted);
  const Dependence dependence(converted, all_axes);
  std::set<Span> explained;
  for_each_stmt(converted, [&](const Stmt& loop) {
    if (!is_loop(loop) || !explained.insert(loop.span).second) return;
    const Axes own = dependence.of_control(loop);
    module.report(Severity::remark, loop.span,
                  (layout.blocked_axes() & ~own) != 0
                      ? "a block's cells run through this loop in step, and share its reads"
                  : own != 0 ? "each cell runs this loop alone: its bound or its exit differs between threads"
                             : "each cell runs this loop alone: the cost model expects no gain from sharing it");
  });
  for_each_expr(layout.cells() > 1 || layout.depth > 0 ? converted : module.entry->body, [&](const Expr& e) {
    if (is_guarded_read(e) && e.variable->space == AddressSpace::input && explained.insert(e.span).second)
      module.report(Severity::remark, e.span, "this read keeps its guard: its index is not known to be inside");
  });
}

}  // namespace kernelc::passes
