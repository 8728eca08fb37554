// Asks each kind of schedule what it can offer, and takes the best.
#include "kernelc/wording.hpp"
#include "passes/mapping/cost.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

constexpr std::size_t largest_tuned_kernel = 20000;

/// The tuned schedules that suit the kernel and its call, best first.
std::vector<Candidate> propose(Module& module, const Request& request) {
  if (module.target.stage != Stage::compute)
    return decline(module, "a fragment shader computes one cell; use the compute back end");
  if (request.tuned_for) module.call = &*request.tuned_for;
  if (module.call == nullptr) return decline(module, "the sizes are not known; give " + spell(Setting::shapes));
  if (module.signature.reduce)
    return decline(module, "a reduction has its own schedule, so that its sum is always the same");
  Inlined kernel = inline_kernel(module);
  if (size_of(kernel.code) > largest_tuned_kernel)
    return decline(module, fmt::format("the kernel has more than {} operations", largest_tuned_kernel));
  specialise_sizes(module, kernel.code);
  // Tiles may run a cell twice, which is harmless only if the cell changes no argument.
  if (std::ranges::any_of(module.reflection.inputs, &Input::changed)) return propose_privatised_atomics(module);
  return propose_tiles(module, std::move(kernel), request);
}

std::string in_words(schedule::Plain /*plain*/) { return "one cell per invocation"; }

std::string in_words(const schedule::Tiles& tiles) {
  std::string text =
      fmt::format("{}×{} cells each{}, {}×{} to a workgroup", tiles.block(0), tiles.block(1),
                  tiles.run == 1 && tiles.runs > 1 ? ", spread out" : "", tiles.lanes[0], tiles.lanes[1]);
  if (tiles.depth > 0) text += fmt::format(", {} turns at a time in shared memory", tiles.depth);
  return tiles.prefetch ? text + ", fetched ahead" : text;
}

std::string in_words(schedule::Reduction reduction) {
  return fmt::format("{} cells each, folded by the workgroup", reduction.cells_each);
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
