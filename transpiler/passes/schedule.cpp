#include "passes/schedule.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "ir/loops.hpp"
#include "ir/ranges.hpp"
#include "ir/walk.hpp"
#include "passes/invocations.hpp"
#include "passes/jumps.hpp"
#include "passes/schedule/candidates.hpp"
#include "passes/schedule/counted.hpp"
#include "passes/schedule/dependence.hpp"
#include "passes/schedule/inline.hpp"
#include "passes/schedule/interior.hpp"
#include "passes/schedule/speculate.hpp"
#include "passes/schedule/tally.hpp"
#include "passes/schedule/tiling.hpp"

namespace kernelc::passes {

using namespace ir;
using namespace schedule;

namespace {

/// A smaller gain is within the model's error.
constexpr double least_gain = 1.1;
constexpr double least_real_work = 3e7;
constexpr std::size_t largest_kernel = 20000;

bool is_loop(const Stmt& stmt) { return stmt.kind == Stmt::Kind::loop; }

template <typename... Args>
bool decline(Module& module, Span span, fmt::format_string<Args...> why, Args&&... args) {
  module.report(Severity::remark, span.known() ? span : module.span,
                "not tuned: " + fmt::format(why, std::forward<Args>(args)...));
  return false;
}

/// The integer variables that indices and loop bounds are made from.
VariableSet shaping_variables(const Block& code) {
  VariableSet found;
  const auto add = [&](const Expr& root) {
    for_each_node(root, [&](const Expr& e) {
      if (e.is_scalar_load() && is_word(e.type)) found.insert(e.variable);
    });
  };
  for_each_mention(code, [&](const Expr& e) { std::ranges::for_each(e.args, add); });
  for (std::size_t before = 0; before == 0 || before != found.size() + 1;) {
    before = found.size() + 1;
    for_each_stmt(code, [&](const Stmt& stmt) {
      if (is_loop(stmt) || stmt.kind == Stmt::Kind::if_ || (stmt.assigns() && found.contains(stmt.target.variable)))
        add(stmt.value);
    });
  }
  return found;
}

/// The quantities that a tuned shader takes as constants.
std::vector<Quantity> quantities_to_pin(const Module& module, const Block& code, const std::vector<int>& varying) {
  using Kind = Quantity::Kind;
  std::vector<Quantity> pinned;
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis) {
    pinned.push_back({.kind = Kind::output, .axis = axis});
    if (module.signature.regional)
      pinned.insert(pinned.end(), {{.kind = Kind::origin, .axis = axis}, {.kind = Kind::extent, .axis = axis}});
  }
  const VariableSet shaping = shaping_variables(code);
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool is_steady =
        quantity.kind == Kind::scalar && shaping.contains(uniform) && std::ranges::count(varying, quantity.input) == 0;
    if (quantity.kind == Kind::length || is_steady) pinned.push_back(quantity);
  }
  return pinned;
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

/// What ties a fault to its thread cannot share an invocation.
std::optional<Span> find_fault(const Module& module, const Block& code) {
  std::optional<Span> found;
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::fault) found = stmt.span;
  });
  for_each_expr(code, [&](const Expr& e) {
    const bool is_checked =
        module.signature.bounds == Bounds::error && e.op == Op::load && !e.args.empty() && !e.is_inside;
    if (is_checked || (e.type == Type::wide && e.op >= Op::add && e.op <= Op::multiply)) found = e.span;
  });
  return found;
}

std::string describe(const Tiling& tiling) {
  const Layout& layout = tiling.layout;
  std::string text =
      fmt::format("{}×{} cells each{}, {}×{} to a workgroup", layout.block(0), layout.block(1),
                  layout.run == 1 && layout.runs > 1 ? ", spread out" : "", layout.lanes[0], layout.lanes[1]);
  if (layout.depth > 0)
    text +=
        fmt::format(", {} turns at a time in shared memory{}", layout.depth, layout.prefetch ? ", fetched ahead" : "");
  return text;
}

void explain(Module& module, Block cell, const Tiling& tiling, const Box& interior) {
  const Layout& layout = tiling.layout;
  const Box region{.end = module.call->extent};
  module.report(Severity::remark, module.span,
                fmt::format("{}: {}", layout.cells() > 1 ? "blocked" : "tuned", describe(tiling)),
                interior.cells() == region.cells()
                    ? ""
                    : fmt::format("{} cells near the edges keep their guards", region.cells() - interior.cells()));
  remove_blocks(module, cell);
  speculate(module, cell);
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
  for (const Span read : tiling.staged.reads)
    module.report(Severity::remark, read, "the workgroup shares this read in shared memory");
  for_each_expr(cell, [&](const Expr& e) {
    if (e.op != Op::load || e.variable->storage != Storage::input || e.is_inside || !explained.insert(e.span).second)
      return;
    module.report(Severity::remark, e.span, "this read keeps its guard: its index is not known to be inside");
  });
}

/// One cell's code as it is within a box, with counted loops.
Block specialised(Module& module, Block code, const Box& box) {
  const ThreadsWithin threads(module, box);
  simplify(module, code);
  normalise(module, code);
  simplify(module, code);
  return code;
}

}  // namespace

bool apply_schedule(Module& module, const Request& request, Shader& shader) {
  const Target& target = module.target;
  if (target.stage != Stage::compute)
    return decline(module, {}, "a fragment shader computes one cell; use the compute back end");
  if (module.call == nullptr) return decline(module, {}, "the sizes are not known; give --size and each array's shape");
  if (module.signature.reduce)
    return decline(module, {}, "a reduction has its own schedule, so that its sum is always the same");
  Inlined kernel = inline_kernel(module);
  if (size_of(kernel.code) > largest_kernel)
    return decline(module, {}, "the kernel has more than {} operations", largest_kernel);
  for (const Quantity& quantity : quantities_to_pin(module, kernel.code, request.varying)) {
    module.assume(quantity, value_of(quantity, *module.call), value_of(quantity, *module.call));
  }
  if (std::ranges::any_of(module.reflection.inputs, &Input::changed)) {
    shader.schedule = tally_in_shared_memory(module);
    shader.schedule_count = shader.schedule.empty() ? 0 : 1;
    shader.expected_gain = shader.schedule.empty() || target.software ? 1 : 10;
    return !shader.schedule.empty();
  }

  add_stores(module, kernel);
  const Box region{.end = module.call->extent};
  const Box interior = find_interior(module, kernel.code);
  const Block cell = specialised(module, kernel.code, interior);
  if (const auto fault = find_fault(module, cell))
    return decline(module, *fault, "this can fail the run, and the message must name one thread");

  constexpr int plain_group = 256;
  const auto plain_groups = [](std::int64_t cells) { return std::ceil(static_cast<double>(cells) / plain_group); };
  Work plain = measure(module, specialised(module, kernel.code, region), module.thread[0]);
  // The plain shader knows no sizes, so it has a guard and an address to work out for each read.
  plain.arithmetic += std::min(plain.memory, plain.arithmetic);
  const double plain_time = time_of(target, plain, plain_groups(region.cells()), plain_group);
  std::vector<std::pair<double, Tiling>> ranked;
  for (const Layout& layout : candidates_for(interior, target, any_stmt(cell, is_loop))) {
    auto tiling = build_tiling(module, cell, interior, layout);
    if (!tiling) continue;
    const double border =
        plain_time * (1 - static_cast<double>(tiling->box.cells()) / static_cast<double>(region.cells()));
    ranked.emplace_back(
        border + time_of(target, tiling->work, static_cast<double>(tiling->tile_count()), layout.invocations()),
        std::move(*tiling));
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, Tiling>::first);
  if (request.force_schedule && plain.total() * static_cast<double>(region.cells()) < least_real_work) {
    // A grid too small to gain is tuned only to be tested, so it gets the layout that tests the most.
    std::ranges::stable_sort(ranked, std::greater{},
                             [](const auto& entry) { return entry.second.layout.cells() + entry.second.layout.depth; });
  }
  shader.schedule_count = static_cast<int>(ranked.size());
  if (*request.schedule >= shader.schedule_count) return decline(module, {}, "no schedule fits this grid");
  auto& [time, tiling] = ranked.at(*request.schedule);
  shader.expected_gain = plain_time / time;
  if (shader.expected_gain < least_gain && !request.force_schedule && *request.schedule == 0) {
    return decline(module, {}, "the cost model expects no gain over one cell for each invocation");
  }
  shader.schedule = describe(tiling);
  explain(module, cell, tiling, interior);
  write_tiled_main(module, std::move(tiling));
  return true;
}

double estimate_work(Module& module) {
  Block code = inline_kernel(module).code;
  if (module.call != nullptr && any_stmt(code, is_loop)) {
    // The turns are counted for this call's sizes, but the shader must not come to depend on them.
    std::vector<std::pair<Variable*, Fact>> saved;
    for (const auto& [quantity, uniform] : module.uniforms()) {
      if (quantity.kind > Quantity::Kind::extent) continue;
      saved.emplace_back(uniform, std::exchange(uniform->fact, Fact::of(value_of(quantity, *module.call))));
    }
    Function function{.body = std::move(code)};
    const ThreadsWithin threads(module, {.end = module.call->extent});
    analyse_ranges(module, function);
    bound_turns(function);
    code = std::move(function.body);
    for (const auto& [uniform, fact] : saved) uniform->fact = fact;
  }
  return std::max(1.0, measure(module, code, module.thread[0]).arithmetic);
}

}  // namespace kernelc::passes
