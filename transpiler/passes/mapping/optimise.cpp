#include "passes/mapping/optimise.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ir/analysis/loops.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/walk.hpp"
#include "kernelc/wording.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/mapping/cells.hpp"
#include "passes/mapping/explain.hpp"
#include "passes/mapping/inline.hpp"
#include "passes/mapping/normalise_loops.hpp"
#include "passes/mapping/privatise_atomics.hpp"
#include "passes/mapping/specialise_sizes.hpp"
#include "passes/mapping/tiles/candidates.hpp"
#include "passes/mapping/tiles/interior.hpp"
#include "passes/mapping/tiles/tiling.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

using namespace ir;
using namespace schedule;

namespace {

/// A smaller gain is within the model's error.
constexpr double least_gain = 1.1;
constexpr double least_real_work = 3e7;
constexpr std::size_t largest_kernel = 20000;
constexpr int plain_group = 256;

template <typename... Args>
bool decline(Module& module, Span span, fmt::format_string<Args...> why, Args&&... args) {
  module.report(Severity::remark, span.known() ? span : module.span,
                "not tuned: " + fmt::format(why, std::forward<Args>(args)...));
  return false;
}

void add_stores(Module& module, Inlined& kernel) {
  Cell cell;
  for (int axis = 0; axis < 3; ++axis) {
    cell.at(axis) = axis < module.reflection.grid_rank
                        ? load(module.thread.at(axis)) - integer(module.call->origin.at(axis))
                        : integer(0);
  }
  Builder code(module, kernel.code);
  std::swap(module.results, kernel.results);
  store_results(code, position_of(module, cell));
  std::swap(module.results, kernel.results);
}

bool can_fail(const Module& module, const Block& code) {
  bool found = any_stmt(code, [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::fault; });
  for_each_expr(code, [&](const Expr& e) {
    found =
        found || (module.signature.bounds == Bounds::error && is_guarded_read(e)) || builtins::may_pass_two_words(e);
  });
  return found;
}

/// One cell's code as it is within a box, with counted loops.
Block specialised(Module& module, Block code, const Box& box) {
  const ThreadsWithin threads(module, box);
  simplify(module, code);
  normalise(module, code);
  simplify(module, code);
  return code;
}

Work plain_work(Module& module, const Block& code) {
  Work work = measure(module, specialised(module, code, region_of(module)), module.thread[0]);
  // The plain shader knows no sizes, so it has a guard and an address to work out for each read.
  work.arithmetic += std::min(work.memory, work.arithmetic);
  return work;
}

struct Candidate {
  double time = 0;
  Tiling tiling;
};

/// Fastest first. Cells that the tiles leave out take their share of the plain shader's time.
std::vector<Candidate> rank_tilings(Module& module, const Block& cell, const Box& interior, double plain_time) {
  std::vector<Candidate> ranked;
  for (const Layout& layout : candidates_for(interior, module.target, has_loop(cell))) {
    auto tiling = build_tiling(module, cell, interior, layout);
    if (!tiling) continue;
    const double covered = static_cast<double>(tiling->box.cells()) / static_cast<double>(region_of(module).cells());
    const double tiled_time =
        time_of(module.target, tiling->work, static_cast<double>(tiling->tile_count()), layout.invocations());
    ranked.push_back({plain_time * (1 - covered) + tiled_time, std::move(*tiling)});
  }
  std::ranges::stable_sort(ranked, {}, &Candidate::time);
  return ranked;
}

}  // namespace

bool apply_schedule(Module& module, const Request& request, Shader& shader) {
  const Target& target = module.target;
  if (target.stage != Stage::compute)
    return decline(module, {}, "a fragment shader computes one cell; use the compute back end");
  if (request.tuned_for) module.call = &*request.tuned_for;
  if (module.call == nullptr) return decline(module, {}, "the sizes are not known; give {}", spell(Setting::shapes));
  if (module.signature.reduce)
    return decline(module, {}, "a reduction has its own schedule, so that its sum is always the same");
  Inlined kernel = inline_kernel(module);
  if (size_of(kernel.code) > largest_kernel)
    return decline(module, {}, "the kernel has more than {} operations", largest_kernel);
  specialise_sizes(module, kernel.code, request.varying);
  if (std::ranges::any_of(module.reflection.inputs, &Input::changed)) {
    shader.schedule = privatise_atomics(module);
    shader.schedule_count = shader.schedule.empty() ? 0 : 1;
    shader.expected_gain = shader.schedule.empty() || target.machine.is_cpu ? 1 : 10;
    return !shader.schedule.empty();
  }

  add_stores(module, kernel);
  const Box interior = find_interior(module, kernel.code);
  const Block cell = specialised(module, kernel.code, interior);
  const bool repeats_cells = can_fail(module, cell);
  // A cell that is repeated must find its input as it was.
  if (repeats_cells) module.reflection.in_place = false;

  const bool is_forced = request.force_schedule || request.optimise == Optimise::always;
  const auto cells = static_cast<double>(region_of(module).cells());
  const Work plain = plain_work(module, kernel.code);
  const double plain_time = time_of(target, plain, std::ceil(cells / plain_group), plain_group);
  std::vector<Candidate> ranked = rank_tilings(module, cell, interior, plain_time);
  if (is_forced && plain.total() * cells < least_real_work) {
    // A grid too small to gain is tuned only to be tested, so it gets the layout that tests the most.
    std::ranges::stable_sort(ranked, std::greater{},
                             [](const Candidate& c) { return c.tiling.layout.cells() + c.tiling.layout.depth; });
  }
  shader.schedule_count = static_cast<int>(ranked.size());
  if (request.schedule.value_or(0) >= shader.schedule_count) return decline(module, {}, "no schedule fits this grid");
  auto& [time, tiling] = ranked.at(request.schedule.value_or(0));
  shader.expected_gain = plain_time / time;
  if (shader.expected_gain < least_gain && !is_forced && request.schedule.value_or(0) == 0) {
    return decline(module, {}, "the cost model expects no gain over one cell for each invocation");
  }
  shader.schedule = describe(tiling.layout);
  explain(module, cell, tiling, interior);
  if (repeats_cells) repeat_failed_cells(module, tiling);
  write_tiled_main(module, std::move(tiling));
  return true;
}

double estimate_work(Module& module) {
  Block code = inline_kernel(module).code;
  if (has_loop(code)) {
    // The turns are counted for this call's sizes, but the shader must not come to depend on them.
    std::vector<std::pair<Variable*, Fact>> saved;
    for (const auto& [quantity, uniform] : module.uniforms()) {
      if (quantity.kind > Quantity::Kind::extent) continue;
      saved.emplace_back(uniform, std::exchange(uniform->fact, Fact::of(value_of(quantity, *module.call))));
    }
    Function function{.body = std::move(code)};
    const ThreadsWithin threads(module, region_of(module));
    analyse_ranges(module, function);
    bound_turns(function);
    code = std::move(function.body);
    for (const auto& [uniform, fact] : saved) uniform->fact = fact;
  }
  return std::max(1.0, measure(module, code, module.thread[0]).arithmetic);
}

}  // namespace kernelc::passes
