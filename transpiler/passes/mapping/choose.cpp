// Asks each kind of schedule what it can offer, and takes the best.
#include "kernelc/wording.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

constexpr std::size_t largest_tuned_kernel = 20000;
/// A smaller gain is within the model's error.
constexpr double least_gain = 1.1;
constexpr double least_real_work = 3e7;
constexpr int plain_group = 256;

/// How much of the optimiser a schedule puts to the test. Teams come first where tiles have little to do.
int coverage(const Schedule& schedule, std::int64_t cells) {
  if (const auto* tiles = std::get_if<Tiles>(&schedule)) return tiles->cells() + tiles->depth;
  const auto& teams = std::get<schedule::Teams>(schedule);
  constexpr int above_all_tiles = 1 << 16;
  return teams.row_axes != 0 || cells < plain_group ? above_all_tiles + teams.teams : 0;
}

/// Tiles and teams, best first, after any transposition: it is offered only where reads are scattered, and theirs stay
/// so. All three may run a cell twice, so the cell must change no argument.
std::vector<Candidate> propose_layouts(Module& module, const Request& request, std::vector<Candidate> transposed) {
  const Block cell = inline_with_stores(module);
  const std::int64_t cells = region_of(module).cells();
  Work plain = measure(module, specialised(module, cell, region_of(module)), module.thread[0]);
  // The plain shader knows no sizes, so it has a guard and an address to work out for each read.
  plain.arithmetic += std::min(plain.memory, plain.arithmetic);
  const double plain_time = time_of(module.target.machine, plain, divide_up(cells, plain_group), plain_group);

  std::vector<Candidate> ranked = propose_teams(module, plain_time);
  // Building every tiling takes long, and is of no use to a host that has already chosen teams.
  if (std::ranges::any_of(ranked, [&](const Candidate& c) { return c.schedule == request.schedule; })) return ranked;
  std::ranges::copy(propose_tiles(module, cell, request, plain_time), std::back_inserter(ranked));
  std::ranges::stable_sort(ranked, std::greater{}, &Candidate::gain);
  if (!transposed.empty()) {
    std::ranges::copy(ranked, std::back_inserter(transposed));
    return transposed;
  }
  if (ranked.empty()) return decline(module, "no schedule fits this grid");
  if (request.optimise == Optimise::if_faster && ranked.front().gain < least_gain)
    return decline(module, "the cost model expects no gain over one cell for each invocation");
  // A grid too small to gain is tuned only to be tested.
  const double work = (plain.arithmetic + plain.memory) * static_cast<double>(cells);
  if (request.optimise == Optimise::always && work < least_real_work)
    std::ranges::stable_sort(ranked, std::greater{}, [&](const Candidate& c) { return coverage(c.schedule, cells); });
  return ranked;
}

/// The tuned schedules that suit the kernel and its call, best first.
std::vector<Candidate> propose(Module& module, const Request& request) {
  if (module.target.stage != Stage::compute)
    return decline(module, "a fragment shader computes one cell; use the compute back end");
  if (request.tuned_for) module.call = &*request.tuned_for;
  if (module.call == nullptr) return decline(module, "the sizes are not known; give " + spell(Setting::shapes));
  if (module.signature.reduce)
    return decline(module, "a reduction has its own schedule, so that its sum is always the same");
  if (any_stmt(functions_from(module.kernel), [&](const Stmt& stmt) { return is_log(module, stmt); }))
    return decline(module, "the kernel logs, and a tuned shader may run a cell twice");
  const Inlined kernel = inline_kernel(module);
  if (size_of(kernel.code) > largest_tuned_kernel)
    return decline(module, fmt::format("the kernel has more than {} operations", largest_tuned_kernel));
  specialise_sizes(module, kernel.code);
  if (std::ranges::any_of(module.reflection.inputs, &Input::changed)) return propose_privatised_atomics(module);
  if (auto segments = propose_segments(module); !segments.empty()) return segments;
  return propose_layouts(module, request, propose_transposition(module, kernel));
}

std::string in_words(schedule::Plain /*plain*/) { return "one cell per invocation"; }

std::string in_words(const schedule::Tiles& tiles) {
  const auto along_z = [&](int count) { return tiles.tile(2) > 1 ? fmt::format("×{}", count) : ""; };
  std::string text = fmt::format("{}×{}{} cells each{}, {}×{}{} to a workgroup", tiles.block(0), tiles.block(1),
                                 along_z(tiles.layers), tiles.run == 1 && tiles.runs > 1 ? ", spread out" : "",
                                 tiles.lanes[0], tiles.lanes[1], along_z(tiles.lanes[2]));
  if (tiles.row_length > 0) text += fmt::format(", in rows of {}", tiles.row_length);
  if (tiles.depth > 0) text += fmt::format(", {} turns at a time in shared memory", tiles.depth);
  return tiles.prefetch ? text + ", fetched ahead" : text;
}

std::string in_words(const schedule::Teams& teams) {
  const std::string lanes = teams.lanes == 1 ? "a lane" : fmt::format("a team of {} lanes", teams.lanes);
  const std::string parts = teams.parts > 1 ? fmt::format("1/{} of ", teams.parts) : "";
  return fmt::format("{} for each {}{}, {} to a workgroup, {} turns at a time", lanes, parts,
                     teams.row_axes == 0 ? "cell" : "row", teams.teams, teams.turns);
}

std::string in_words(schedule::Segments segments) {
  return fmt::format("one cell each, with {} entries of their segments at a time in shared memory",
                     segments.lanes * segments.reads);
}

std::string in_words(schedule::Reduction reduction) {
  return fmt::format("{} cells each, folded by the workgroup", reduction.cells_each);
}

std::string in_words(const schedule::Transposition& tile) {
  return fmt::format("{0}×{0} cells to a workgroup, {1} down the columns of a tile", tile.side,
                     tile.carries_reads ? "read" : "computed");
}

std::string in_words(schedule::PrivatisedAtomics atomics) {
  return fmt::format("{} cells each, counted in shared memory", atomics.rounds * atomics.unroll);
}

}  // namespace

std::vector<Candidate> decline(Module& module, const std::string& why) {
  module.report(Severity::remark, module.span, "not tuned: " + why);
  return {};
}

void map_cells(Module& module, const Request& request, Shader& shader) {
  if (request.call) shader.work_per_cell = estimate_work(module);
  shader.accumulates_floats = any_expr(module.kernel, [](const Expr& e) {
    return e.is_update && atomic_kind(e) == Atomic::add && e.type == Type::f32 && !e.variable->holds_counts;
  });
  Candidate chosen;
  if (module.signature.reduce) chosen.schedule = propose_reduction(module);
  if (request.optimise != Optimise::off) {
    for (const Candidate& candidate : propose(module, request)) {
      if (shader.candidates.empty() || candidate.schedule == request.schedule) chosen = candidate;
      shader.candidates.push_back(candidate.schedule);
    }
  }
  shader.schedule = chosen.schedule;
  shader.expected_gain = chosen.gain;
  std::visit([&](const auto& kind) { write_main(module, kind); }, chosen.schedule);
}

}  // namespace kernelc::passes

std::string kernelc::describe(const Schedule& schedule) {
  return std::visit([](const auto& kind) { return passes::in_words(kind); }, schedule);
}
