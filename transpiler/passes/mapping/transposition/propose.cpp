// Decides whether transposing pays, by counting the cache lines that one warp's reads touch with it and without.
#include <set>

#include "passes/legalise/legalise.hpp"
#include "passes/mapping/tiles/tiles.hpp"
#include "passes/mapping/transposition/transposition.hpp"

namespace kernelc::passes {
namespace {

/// An invocation has a copy of the kernel for each of its cells, so only a small kernel will do.
constexpr int most_operations = 300;
constexpr int cells_each = 8;
constexpr int most_local_elements = 64;
constexpr double most_turns = 32;

bool may_end_early(const Stmt& loop) {
  std::set<int> own_labels;
  return has_own_jump(loop.body, Stmt::Kind::break_) || any_stmt(loop.body, [&](const Stmt& stmt) {
           if (stmt.kind == Stmt::Kind::block) own_labels.insert(stmt.label);
           return stmt.kind == Stmt::Kind::leave && !own_labels.contains(stmt.label);
         });
}

/// A row of loops with jumps can crash NVIDIA's compiler, and long ones would spend Mesa's budget of turns.
bool has_only_short_loops(const Block& code, double outer_turns = 1) {
  return std::ranges::all_of(code, [&](const Stmt& stmt) {
    const double turns = is_loop(stmt) ? outer_turns * stmt.max_turns : outer_turns;
    return turns <= most_turns && !(is_loop(stmt) && may_end_early(stmt)) && has_only_short_loops(stmt.body, turns) &&
           has_only_short_loops(stmt.other, turns);
  });
}

/// What a warp does for a row of cells, in the time that one cache line takes.
struct Traffic {
  double lines = 0;
  int carried_words = 0;

  [[nodiscard]] double time() const { return lines + 3 * carried_words; }
};

/// The largest tile that fits the region and shared memory, or 0.
int tile_side(const Module& module, std::int64_t row_length, int words) {
  for (const int side : {64, 32}) {
    const bool fits = std::min(row_length, region_of(module).cells() / row_length) >= side;
    if (fits && SharedMemory(module.target).reserve(side * (side + 1) * words)) return side;
  }
  return 0;
}

}  // namespace

Function simplified_cell(Module& module) {
  Inlined kernel = inline_kernel(module);
  for_each_mention(kernel.code, [&](Expr& e) {
    const auto found = std::ranges::find(kernel.results, e.variable);
    if (found != kernel.results.end()) e.variable = module.results.at(found - kernel.results.begin());
  });
  const ThreadsWithin threads(module, region_of(module));
  simplify(module, kernel.code);
  return {.name = "cell", .body = std::move(kernel.code)};
}

std::vector<Candidate> propose_transposition(Module& original, const Inlined& kernel) {
  if (!original.target.layouts.shared_tiles || operations(kernel.code) > 4 * most_operations) return {};
  const std::int64_t row_length = find_row_length(original, kernel.code);
  if (row_length == 0) return {};

  const auto declined = [&](const std::string& why) {
    original.report(Severity::remark, original.span, "not transposed: " + why);
    return std::vector<Candidate>{};
  };
  Module module = original.clone();
  Function cell = simplified_cell(module);
  if (operations(cell.body) > most_operations || total_elements(local_arrays({&cell})) > most_local_elements)
    return declined("the kernel is too large for its reads to be what limits it");
  if (!has_only_short_loops(cell.body))
    return declined("the kernel has a loop that is long, or that it may leave early");

  Traffic plain;
  Traffic results;
  Traffic reads;
  for (const Output& output : module.reflection.outputs) results.carried_words += output.words();
  for (const auto& [read, cost] : read_costs(module, cell.body, row_length)) {
    plain.lines += cost.along_row;
    results.lines += cost.down_column;
    reads.lines += cost.is_worth_carrying() ? cost.down_column : cost.along_row;
    if (cost.is_worth_carrying()) reads.carried_words += is_word(read->type) || read->type == Type::f32 ? 1 : 2;
  }
  // A read behind `&&` or `?` is carried whether or not the cell wants it, so it must not be able to fail the run.
  module.entry = &cell;
  const auto hides_read = [](const Expr& e) {
    return is_lazy(e.op) && any_node(e, [](const Expr& part) { return part.op == Op::load && !part.args.empty(); });
  };
  const bool may_fail =
      can_fail(module) || (module.signature.bounds == Bounds::error && any_expr(cell.body, hides_read));
  const bool carries_reads = !may_fail && reads.time() < results.time();
  const Traffic& best = carries_reads ? reads : results;
  // A processor does about four operations for a warp in a line's time. The constant is the trip to memory itself.
  const double rest = 8 + measure(module, cell.body, module.thread[0]).arithmetic / 4;
  const double gain = (rest + plain.time()) / (rest + best.time());
  if (gain < 1.2) return declined("its reads would touch nearly as many cache lines");
  const int side = tile_side(module, row_length, best.carried_words);
  if (side == 0) return declined("its tile does not fit in shared memory");
  const int lanes = std::min(side * side / cells_each,
                             static_cast<int>(std::bit_floor<unsigned>(module.target.limits.max_invocations)));
  return {{schedule::Transposition{static_cast<int>(row_length), side, lanes, carries_reads}, gain}};
}

}  // namespace kernelc::passes
