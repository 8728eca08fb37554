// Mesa 22's llvmpipe allows an invocation 65,535 passes through all its loops together, and then runs each loop once,
// in silence. A pass is one trip through a body as the driver sees it, so a body that is written out n times needs an
// nth of the passes.
//
//   before: loop c { body }
//   after:  loop c { body; if (!c) break; body; ... };  a last loop of two turns, which fails the run if it makes one
//
// Copies are slow to compile, so only the loops that would overrun their share of the budget get any. Where the driver
// is not known, as in a page, there is only the last loop.
#include "ir/analysis/definitions.hpp"
#include "ir/analysis/loops.hpp"
#include "ir/analysis/ranges.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

/// For a loop that may be too long for any number. With a budget of 65,535, these are enough for a million turns.
constexpr double usual_copies = 18;
/// For a loop that is known to fit with them.
constexpr double most_copies = 64;
/// The size that a repeated body may grow to. The driver's compile time grows faster than it does.
constexpr double code_budget = 2400;
/// The driver may unroll a loop of no more turns, which then takes no passes at all.
constexpr double short_loop = 32;
/// LLVM follows the driver's count of passes from each loop into the next, in a time that doubles with each: 20 plain
/// loops in a row take minutes to compile. It loses the trail at a loop within another, so every sixth is nested.
constexpr std::size_t longest_chain = 6;
/// The outer loop's two, and one of the inner loop in the second of those.
constexpr double nesting_passes = 3;

struct Loop {
  Stmt* stmt;
  std::size_t inner;   ///< So many of the loops that were found just before it are within it.
  double entries = 0;  ///< How often an invocation comes to it.

  /// The last pass is the one that finds the condition false.
  [[nodiscard]] double passes() const { return entries * (stmt->max_turns + 1); }
};

/// Adds the loops of some code that runs so many times, and those of its callees, each after the ones within it.
void find_loops(Block& code, double times, std::vector<Loop>& loops) {
  for (Stmt& stmt : code) {
    const std::size_t first_inner = loops.size();
    const double inner_times = is_loop(stmt) ? times * (stmt.max_turns + 1) : times;
    for_each_own_expr(stmt, [&](const Expr& e) {
      if (e.op == Op::call) find_loops(e.callee->body, inner_times, loops);
    });
    find_loops(stmt.body, inner_times, loops);
    find_loops(stmt.other, inner_times, loops);
    if (!is_loop(stmt)) continue;
    // A routine has many calls, and its loop one plan.
    auto loop = std::ranges::find(loops, &stmt, &Loop::stmt);
    if (loop == loops.end()) loop = loops.insert(loop, {&stmt, loops.size() - first_inner});
    loop->entries += times;
  }
}

/// How many copies of its body bring a loop within `share` passes, or as near as is affordable.
double copies_for(const Loop& loop, double share) {
  const double turns = loop.stmt->max_turns;
  // Each entry costs a pass however many copies there are, unless the loop is left for the driver to unroll.
  if (!loop.stmt->span.known() || (loop.entries > share && turns <= short_loop)) return 1;
  const double needed = std::ceil((turns + 1) / std::floor(share / loop.entries));
  return std::min(needed <= most_copies ? needed : usual_copies, std::floor(code_budget / inlined_size(*loop.stmt)));
}

double total_passes(const std::vector<Loop>& loops) {
  double passes = 0;
  for (const Loop& loop : loops) passes += loop.passes();
  return passes;
}

/// How often to write out each body, where that is more than once.
std::unordered_map<Stmt*, int> plan_copies(const std::vector<Loop>& found, int budget) {
  std::unordered_map<Stmt*, int> plan;
  if (total_passes(found) < budget) return plan;
  std::vector<Loop> loops = found;

  // The shortest loops take their shares first, and what they leave is shared again. Loops that no copies can make
  // safe get most of the budget between them, since each may be the one that runs long.
  std::ranges::stable_sort(loops, {}, &Loop::passes);
  const auto open_ended =
      std::ranges::find_if(loops, [&](const Loop& loop) { return loop.passes() > most_copies * budget; });
  double left = budget * (open_ended == loops.end() ? 0.98 : 0.25);
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    const double share = loop < open_ended ? left / static_cast<double>(open_ended - loop) : budget;
    if (loop < open_ended) left -= std::min(share, loop->passes());
    const double copies = loop->passes() > share ? copies_for(*loop, share) : 1;
    if (copies > 1) plan[loop->stmt] = static_cast<int>(copies);
  }

  // Copying a body saves nothing if it holds a loop that the driver keeps, since each copy of that costs a pass.
  const auto stays = [&](const Loop& loop) {
    return loop.stmt->span.known() && (loop.stmt->max_turns > short_loop || plan.contains(loop.stmt));
  };
  for (const Loop& loop : loops) {
    const auto end = std::ranges::find(found, loop.stmt, &Loop::stmt);
    if (std::any_of(end - static_cast<std::ptrdiff_t>(loop.inner), end, stays)) plan.erase(loop.stmt);
  }
  return plan;
}

void repeat_body(Module& module, Stmt& loop, int copies) {
  close_body(module, loop);
  const Block turn = loop.body;
  for (int copy = 1; copy < copies; ++copy) {
    Block next = loop.other;
    if (!loop.value.is(1)) next.push_back(break_unless(loop.value));
    append(next, turn);
    relabel(module, next);
    append(loop.body, std::move(next));
  }
}

/// The bound is hidden, so that the driver keeps the loop.
Expr hidden_bound(Module& module, int turns) { return convert(Type::i32, module.hidden_zero()) + turns; }

/// Puts a loop within one of a single turn.
void nest(Module& module, Stmt& loop) {
  Block nested;
  Builder code(module, nested);
  const Expr turns = code.var("once", integer(0));
  code.repeat_while(turns < hidden_bound(module, 1), 1, [&] {
    code.add(std::move(loop));
    code.set(turns, turns + 1);
  });
  loop = labelled(module.add_label(), std::move(nested));
}

void add_last_loop(Module& module, int budget) {
  const Stmt* longest = nullptr;
  for_each_stmt(module.entry, [&](const Stmt& stmt) {
    if (is_loop(stmt) && stmt.span.known() && stmt.max_turns > (longest != nullptr ? longest->max_turns : 0))
      longest = &stmt;
  });
  const Span span = longest != nullptr ? longest->span : module.span;
  Builder code(module, module.entry->body);
  const Expr turns = code.var("lastTurns", integer(0));
  const Expr two = hidden_bound(module, 2);
  code.repeat_while(turns < two, 2, [&] { code.set(turns, turns + 1); });
  code.when(not_equal(turns, two), [&] {
    code.fail(
        span,
        fmt::format("the driver cut a loop short: it stops a thread after {} passes through all its loops together",
                    budget),
        "run on a GPU or a newer Mesa, or split the work over several runs");
  });
}

/// The sizes and scalars that the ends of counting loops are computed from.
std::vector<Quantity> loop_bounds(const Module& module) {
  std::vector<const Expr*> tests;
  const auto is_counter = [](const Expr& side) { return !side.is_constant() && side.fact.is_integral(); };
  for_each_stmt(module.kernel, [&](const Stmt& stmt) {
    for_each_own_expr(stmt, [&](const Expr& e) {
      if (is_loop(stmt) && is_comparison(e.op) && std::ranges::any_of(e.args, is_counter)) tests.push_back(&e);
    });
  });
  const VariableSet sources = Definitions(module.kernel).sources_of(tests, [](const Expr&) { return true; });
  std::vector<Quantity> bounds;
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool bounds_thread =
        quantity.kind == Quantity::Kind::output && sources.contains(module.thread.at(quantity.axis));
    if (quantity.kind <= Quantity::Kind::output && (sources.contains(uniform) || bounds_thread))
      bounds.push_back(quantity);
  }
  return bounds;
}

/// The copies of loops' bodies that the kernel would get, as its sizes are now bounded.
int extra_copies(Module& module) {
  analyse_ranges(module, *module.kernel);
  bound_turns(*module.kernel);
  std::vector<Loop> loops;
  find_loops(module.kernel->body, 1, loops);
  int total = 0;
  for (const auto& [loop, copies] : plan_copies(loops, module.target.quirks.loop_budget)) total += copies - 1;
  return total;
}

/// The bound is loosened where it would not admit the call at hand.
void assume_within(Module& module, const std::vector<Quantity>& quantities, double bound) {
  for (const Quantity& quantity : quantities) {
    const double actual = std::abs(value_of(quantity, *module.call));
    const double most = std::max(bound, std::exp2(std::ceil(std::log2(actual))));
    if (std::isfinite(actual)) module.assume(quantity, -most, most);
  }
}

}  // namespace

// A loop up to a size or a scalar may be of any length, but most calls are far too small to need copies. So the shader
// assumes the loosest bound on those sizes that saves the most copies, and a larger call gets a shader of its own.
void assume_short_loops(Module& module) {
  if (module.target.quirks.loop_budget == 0 || module.call == nullptr) return;
  const int unbounded = any_stmt(functions_from(module.kernel), is_loop) ? extra_copies(module) : 0;
  if (unbounded == 0) return;
  const std::vector<Quantity> bounds = loop_bounds(module);
  const auto copies_within = [&](double bound) {
    Module trial = module.clone();
    assume_within(trial, bounds, bound);
    return extra_copies(trial);
  };
  constexpr std::array ladder{32768.0, 2048.0, 128.0, 16.0, 1.0};
  const int fewest = bounds.empty() ? unbounded : copies_within(ladder.back());
  if (fewest >= unbounded) return;
  const auto is_enough = [&](double bound) { return copies_within(bound) <= fewest; };
  assume_within(module, bounds, *std::find_if(ladder.begin(), ladder.end() - 1, is_enough));
}

void outlast_loop_budget(Module& module, Shader& shader) {
  const bool cuts_loops = module.target.quirks.loop_budget != 0;
  if (!cuts_loops && !module.target.quirks.may_cut_loops) return;
  const int budget = cuts_loops ? module.target.quirks.loop_budget : known_loop_budget;
  std::vector<Loop> loops;
  find_loops(module.entry->body, 1, loops);
  double passes = total_passes(loops);
  if (cuts_loops) {
    // No loop that is repeated holds another such, so none moves another.
    for (const auto& [loop, copies] : plan_copies(loops, budget)) repeat_body(module, *loop, copies);
    std::erase_if(loops, [](const Loop& loop) { return loop.entries != 1; });
    for (std::size_t i = longest_chain; i < loops.size(); i += longest_chain) {
      nest(module, *loops[i].stmt);
      passes += nesting_passes;
    }
  }
  shader.may_spend_loop_budget = passes >= budget;
  if (shader.may_spend_loop_budget) add_last_loop(module, budget);
}

}  // namespace kernelc::passes::quirks
