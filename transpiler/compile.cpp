// The whole pipeline: lowering, then the passes, then a printer. The passes stand in five folders, by what they decide.
//
//   meaning/    what a cell computes
//   mapping/    which invocation computes it
//   legalise/   how the target's language says it
//   quirks/     how to get round a driver's fault; each runs where the code has the form that it needs
//   cleanup/    what can go; the passes of meaning and mapping call these too
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <iterator>

#include "collectives/blocks.hpp"
#include "emit/printer.hpp"
#include "kernelc/transpiler.hpp"
#include "lower/lower.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/mapping.hpp"
#include "passes/meaning/meaning.hpp"
#include "passes/quirks/quirks.hpp"
#include "script/program.hpp"

namespace kernelc {
namespace {

// Validating after each pass names the one at fault, but is a good part of a compile's time.
#ifdef NDEBUG
constexpr bool validates_each_pass = false;
#else
constexpr bool validates_each_pass = true;
#endif

/// Runs passes on one module. After each, the module must keep the rules of its phase, and its IR is printed if that
/// was asked for.
struct PassRunner {
  void operator()(std::string_view name, const auto& pass, auto&... arguments) {
    pass(arguments...);
    finish(name);
  }

  void finish(std::string_view pass) {
    finished.push_back(pass);
    if (validates_each_pass || module->phase == ir::Phase::legal) ir::validate(*module, pass);
    if (request.keep_ir && pass == (request.ir_after.empty() ? "mapping" : request.ir_after))
      printed = ir::to_text(*module);
  }

  const Request& request;
  std::unique_ptr<ir::Module> module{};
  std::vector<std::string_view> finished{};
  std::string printed{};
};

/// Meaning: what each cell computes. No schedule can change anything that is decided here.
void decide_meaning(const Script& script, const Entry& kernel, PassRunner& run) {
  lower::Lowered lowered = lower::lower(script, kernel, run.request);
  if (!lowered.errors.empty()) throw CompileError(std::move(lowered.errors));
  run.module = std::move(lowered.module);
  ir::Module& module = *run.module;
  using namespace passes;

  run.finish("lower");
  run("returns", store_returns, module);
  run("small-arrays", split_small_arrays, module, *module.kernel);  // before numbers: each element gets its own type
  run("writes", order_writes, module);  // before registers, which unrolls loops and so hides their counters
  run("registers", keep_arrays_in_registers, module, *module.kernel);  // likewise; after tables, whose entries it reads
  run("short-loops", quirks::assume_short_loops, module);              // before numbers, which counts each loop's turns
  module.phase = ir::Phase::typed;
  run("numbers", infer_numbers, module);
  run("trap-nan", trap_nan, module);  // before contract-fma, while each operation has its own place
  run("contract-fma", contract_fma, module);
  run("callbacks", inline_callbacks, module);  // after it, so that an element is rounded as if it had been stored
  run("turn-limit", limit_turns, module);
  run("in-place", decide_in_place, module);
  check_local_memory(module);
}

/// Each stage's meaning is decided as if it ran alone, so fusing cannot change it either.
void decide_fused_meaning(const Script& script, PassRunner& run) {
  const Request& request = run.request;
  std::deque<Request> requests;
  std::vector<ir::Module> stages;
  for (const Fusion::Stage& stage : request.fusion.stages) {
    PassRunner alone{requests.emplace_back(Request{stage.signature, request.target, stage.call})};
    decide_meaning(script, stage.kernel, alone);
    stages.push_back(std::move(*alone.module));
  }
  run.module = std::make_unique<ir::Module>(script.program().sources(), request.signature, request.target,
                                            &request.call.value());
  run("fuse", passes::fuse_kernels, *run.module, request.fusion, stages);
}

void legalise_and_print(PassRunner& run, Shader& shader) {
  const Request& request = run.request;
  ir::Module& module = *run.module;
  passes::Routines routines(module);
  using namespace passes;

  // Legalising, with the quirks in between. First come operations and arrays.
  run("logs", write_logs, routines);
  run("buffer-indices", quirks::hide_buffer_indices, routines);  // these four before builtins, while the facts hold
  run("trip-counts", quirks::hide_trip_counts, routines);
  run("double-clamps", quirks::hide_double_clamps, routines);
  run("folding", quirks::hide_from_folding, routines);
  run("minus-ones", quirks::hide_minus_ones, routines);
  run("zero-sums", quirks::hide_zero_sums, routines);
  run("mirrors", quirks::hide_mirrored_differences, routines);
  run("chained-extremes", quirks::break_chained_extremes, routines);
  run("index-reads", guard_index_reads, routines);  // before builtins, which spells to_index out
  run("builtins", expand_builtins, routines);       // before bounds, whose routines are already in the GPU's terms
  run("texels", read_whole_texels, module);         // before bounds, so that a texel is guarded once
  run("bounds", guard_accesses, routines);
  run("changed-arrays", expand_changed_arrays, routines);  // after bounds, so that a loop of atomics is guarded once
  run("samples", expand_samples, routines);
  run("storage", lower_storage, routines);  // after those three, which need each array's axes
  run("double-digits", quirks::hold_doubles_as_words, routines);
  run("shared-booleans", quirks::share_booleans_as_words, module);
  run("fills", expand_fills, module);
  run("early-counters", quirks::compute_local_indices, module);  // after fills, which makes loops over arrays
  run("scratch", quirks::move_long_arrays_to_scratch, module);
  run("pack", quirks::pack_long_arrays, routines);      // after scratch, for the arrays that it leaves
  run("indices", quirks::clamp_local_indices, module);  // after all that makes indices
  run("signed-conversions", quirks::hide_unsigned_conversions, routines);
  run("double-conversions", quirks::hide_double_conversions, routines);
  run("precise", quirks::forbid_regrouping, routines);  // after all that makes arithmetic

  // Then control flow.
  run("roll-calls", quirks::roll_calls, module);  // after all that uses facts, which hold for one call only
  run("stale-reads", quirks::repeat_reads_after_loops, module);  // before loop-budget, which adds breaks
  run("unroll", quirks::write_out_short_loops, module);  // after roll-calls, which would roll the copies up again
  run("loop-budget", quirks::outlast_loop_budget, module, shader);  // after all that makes loops
  run("faults", report_faults, routines);
  run("draws", split_into_draws, module);  // after faults, which adds the last attachment
  run("dialect", fit_dialect, routines);
  run("exits", quirks::gather_many_exits, module);  // these two before jumps, which removes their blocks
  run("return-chains", quirks::gather_chained_returns, module);
  run("jumps", structure_jumps, module);  // after all that hoists, which can fill a loop's step
  run("loop-returns", quirks::return_after_loops, module);
  run("flatten", quirks::flatten_branches, module);  // after all that makes branches
  run("last-returns", end_with_returns, module);

  // Then declarations, and the last cleanup.
  run("scopes", place_variables, module);
  run("merge", merge_functions, module);  // after scopes, which tells a function's own variables from others
  module.phase = ir::Phase::legal;
  run("names", assign_names, module);

  shader.ir = std::move(run.printed);
  if (request.keep_ir && shader.ir.empty())
    throw Error(fmt::format("no pass named '{}' ran; these did: {}", request.ir_after, fmt::join(run.finished, ", ")));

  module.reflection.texture_row = request.target.stage == Stage::fragment ? request.target.limits.texture_row : 0;
  shader.text = request.target.dialect == Dialect::wgsl ? emit::print_wgsl(module) : emit::print_glsl(module);
  for (const ir::Stmt& stmt : module.entry->body) shader.code_size += quirks::inlined_size(stmt);
  shader.reflection = std::move(module.reflection);
}

}  // namespace

std::unique_ptr<ir::Module> meaning_of(const Script& script, const Entry& kernel, const Request& request) {
  PassRunner run{request};
  decide_meaning(script, kernel, run);
  return std::move(run.module);
}

Shader compile(const Script& script, const Entry& kernel, const Request& request) {
  PassRunner run{request};
  if (request.fusion.stages.empty()) {
    decide_meaning(script, kernel, run);
  } else {
    decide_fused_meaning(script, run);
  }
  ir::Module& module = *run.module;
  Shader shader;

  // Mapping: which invocation computes it.
  if (request.signature.windows) {
    module.call = &request.tuned_for.value();
    run("windows", passes::index_windows, module);  // after meaning, so that a piece computes as the whole would
  }
  module.phase = ir::Phase::mapped;
  run("mapping", passes::map_cells, module, request, shader);

  legalise_and_print(run, shader);
  shader.diagnostics = script::unused_constants(script.program(), kernel, request.signature);
  std::ranges::move(module.diagnostics, std::back_inserter(shader.diagnostics));
  return shader;
}

Shader compile(const BlockShader& shader, const Target& target) {
  const Request request{.signature = {.bounds = Bounds::zero}, .target = target};
  const syntax::Sources no_sources;
  PassRunner run{request, std::make_unique<ir::Module>(no_sources, request.signature, request.target, nullptr)};
  run.module->phase = ir::Phase::mapped;
  run("mapping", collectives::write_block_shader, *run.module, shader);
  Shader compiled;
  legalise_and_print(run, compiled);
  return compiled;
}

Usage infer_usage(const Script& script, const Entry& kernel, const Signature& signature) {
  const Request request{.signature = signature, .target = {.dialect = Dialect::glsl_430, .stage = Stage::compute}};
  return lower::lower(script, kernel, request).usage;
}

}  // namespace kernelc
