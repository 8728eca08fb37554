#include "passes/mapping/explain.hpp"

#include <fmt/format.h>

#include <set>

#include "ir/analysis/dependence.hpp"
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/tiles/if_convert.hpp"
#include "passes/mapping/tiles/interior.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

void explain_loops(Module& module, const Block& cell, const Layout& layout) {
  const Dependence dependence(cell, all_axes);
  std::set<Span> explained;
  for_each_stmt(cell, [&](const Stmt& loop) {
    if (!is_loop(loop) || !explained.insert(loop.span).second) return;
    const Axes own = dependence.of_control(loop);
    module.report(Severity::remark, loop.span,
                  (layout.blocked_axes() & ~own) != 0
                      ? "a block's cells run through this loop in step, and share its reads"
                  : own != 0 ? "each cell runs this loop alone: its bound or its exit differs between threads"
                             : "each cell runs this loop alone: the cost model expects no gain from sharing it");
  });
}

void explain_guards(Module& module, const Block& cell) {
  std::set<Span> explained;
  for_each_expr(cell, [&](const Expr& e) {
    if (is_guarded_read(e) && e.variable->storage == Storage::input && explained.insert(e.span).second)
      module.report(Severity::remark, e.span, "this read keeps its guard: its index is not known to be inside");
  });
}

}  // namespace

std::string describe(const Layout& layout) {
  std::string text =
      fmt::format("{}×{} cells each{}, {}×{} to a workgroup", layout.block(0), layout.block(1),
                  layout.run == 1 && layout.runs > 1 ? ", spread out" : "", layout.lanes[0], layout.lanes[1]);
  if (layout.depth > 0)
    text +=
        fmt::format(", {} turns at a time in shared memory{}", layout.depth, layout.prefetch ? ", fetched ahead" : "");
  return text;
}

void explain(Module& module, const Block& cell, const Tiling& tiling, const Box& interior) {
  const Layout& layout = tiling.layout;
  const Box region = region_of(module);
  module.report(Severity::remark, module.span,
                fmt::format("{}: {}", layout.cells() > 1 ? "blocked" : "tuned", describe(layout)),
                interior.cells() == region.cells()
                    ? ""
                    : fmt::format("{} cells near the edges keep their guards", region.cells() - interior.cells()));
  const ThreadsWithin threads(module, interior);
  Block speculated = cell;
  remove_blocks(module, speculated);
  speculate(module, speculated);
  simplify(module, speculated);
  explain_loops(module, speculated, layout);
  for (const Span read : tiling.staged.reads)
    module.report(Severity::remark, read, "the workgroup shares this read in shared memory");
  explain_guards(module, layout.cells() > 1 || layout.depth > 0 ? speculated : cell);
}

}  // namespace kernelc::passes::schedule
