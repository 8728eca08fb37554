// The whole pipeline.
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "emit/printer.hpp"
#include "kernelc/transpiler.hpp"
#include "lower/lower.hpp"
#include "passes/cleanup/merge_functions.hpp"
#include "passes/legalise/bounds.hpp"
#include "passes/legalise/builtins.hpp"
#include "passes/legalise/dialect.hpp"
#include "passes/legalise/faults.hpp"
#include "passes/legalise/jumps.hpp"
#include "passes/legalise/local_memory.hpp"
#include "passes/legalise/names.hpp"
#include "passes/legalise/precise.hpp"
#include "passes/legalise/scopes.hpp"
#include "passes/legalise/storage.hpp"
#include "passes/mapping/invocations.hpp"
#include "passes/mapping/optimise.hpp"
#include "passes/mapping/reduction.hpp"
#include "passes/meaning/contract_fma.hpp"
#include "passes/meaning/in_place.hpp"
#include "passes/meaning/numbers.hpp"
#include "passes/meaning/returns.hpp"
#include "passes/meaning/small_arrays.hpp"
#include "passes/meaning/turn_limit.hpp"
#include "passes/quirks/constant_indices.hpp"
#include "passes/quirks/long_loops.hpp"
#include "passes/quirks/nesting.hpp"
#include "passes/quirks/packed_arrays.hpp"
#include "passes/quirks/roll_calls.hpp"
#include "passes/quirks/scratch.hpp"
#include "passes/quirks/short_loops.hpp"
#include "script/program.hpp"

namespace kernelc {

namespace {

// Validating after each pass names the one at fault, but is a good part of a compile's time.
#ifdef NDEBUG
constexpr bool validates_each_pass = false;
#else
constexpr bool validates_each_pass = true;
#endif

}  // namespace

Shader compile(const Script& script, const Entry& kernel, const Request& request) {
  lower::Lowered lowered = lower::lower(script, kernel, request);
  if (!lowered.errors.empty()) throw CompileError(std::move(lowered.errors));
  ir::Module& module = *lowered.module;
  passes::Routines routines(module);
  Shader shader;

  // After each pass, the module must keep the rules of its phase, and its IR is printed if that was asked for.
  const std::string printed = request.ir_after.empty() ? "mapping" : request.ir_after;
  std::vector<std::string_view> finished;
  const auto finish = [&](std::string_view pass) {
    finished.push_back(pass);
    if (validates_each_pass) ir::validate(module, pass);
    if (request.keep_ir && pass == printed) shader.ir = ir::to_text(module);
  };
  const auto run = [&](std::string_view name, const auto& pass, auto&... arguments) {
    pass(arguments...);
    finish(name);
  };
  using namespace passes;

  // What each cell computes. No schedule can change anything that is decided here.
  finish("lower");
  run("returns", store_returns, module);
  run("small-arrays", split_small_arrays, module, *module.kernel);  // before numbers: each element gets its own type
  run("short-loops", assume_short_loops, module);                   // before numbers, which counts each loop's turns
  module.phase = ir::Phase::typed;
  run("numbers", infer_numbers, module);
  run("contract-fma", contract_fma, module);
  run("turn-limit", limit_turns, module);
  run("in-place", decide_in_place, module);
  check_local_memory(module);

  // Which invocation computes it.
  if (request.call) shader.work_per_cell = estimate_work(module);
  module.phase = ir::Phase::mapped;
  bool is_tuned = false;
  if (request.schedule || request.optimise != Optimise::off)
    run("schedule", [&] { is_tuned = apply_schedule(module, request, shader); });
  if (request.signature.reduce) {
    run("reduction", fuse_reduction, module);
  } else if (!is_tuned) {
    run("invocations", give_one_cell_each, module);
  }
  finish("mapping");

  // How the target says it.
  run("builtins", expand_builtins, routines);  // before bounds, whose routines are already in the GPU's terms
  run("bounds", guard_accesses, routines);
  run("storage", lower_storage, routines);              // after bounds, which needs each array's axes
  run("scratch", move_long_arrays_to_scratch, module);  // after storage, which makes arrays flat
  run("pack", pack_long_arrays, routines);              // after scratch, for the arrays that it leaves
  run("indices", clamp_local_indices, module);          // after all that makes indices
  run("precise", make_precise, routines);               // after all that makes arithmetic
  run("roll-calls", roll_calls, module);                // after all that uses facts, which hold for one call only
  run("loop-budget", outlast_loop_budget, module);      // after all that makes loops
  run("faults", report_faults, routines);
  run("dialect", fit_dialect, routines);
  run("exits", gather_exits, module);        // before jumps, which removes the blocks that it makes
  run("jumps", structure_jumps, module);     // after all that hoists, which can fill a loop's step
  run("flatten", flatten_branches, module);  // after all that makes branches
  check_nesting(module);
  run("scopes", place_variables, module);
  run("merge", merge_functions, module);  // after scopes, which tells a function's own variables from others
  assign_names(module);
  module.phase = ir::Phase::legal;
  ir::validate(module, "last");

  if (request.keep_ir && shader.ir.empty())
    throw Error(fmt::format("no pass named '{}' ran; these did: {}", request.ir_after, fmt::join(finished, ", ")));

  module.reflection.texture_row = request.target.stage == Stage::fragment ? request.target.limits.texture_row : 0;
  shader.text = request.target.dialect == Dialect::wgsl ? emit::print_wgsl(module) : emit::print_glsl(module);
  shader.reflection = std::move(module.reflection);
  shader.diagnostics = script::unused_constants(script.program(), kernel, request.signature);
  std::ranges::move(module.diagnostics, std::back_inserter(shader.diagnostics));
  return shader;
}

Usage infer_usage(const Script& script, const Entry& kernel, const Signature& signature) {
  const Request request{.signature = signature, .target = {.dialect = Dialect::glsl_430, .stage = Stage::compute}};
  return lower::lower(script, kernel, request).usage;
}

}  // namespace kernelc
