// The cures for what drivers get wrong. Each fault has the file named beside its cure, which starts with the driver,
// the fault, and a before and after.
//
// A cheap cure is applied for every driver, so that the tests run it on any machine. One that costs time or refuses
// kernels is applied only where Target::Quirks has the field named here.
//
// To cure a new fault, add such a file, a line here, and a line to compile.cpp. If it needs a field, set that in
// runtime/'s probe for the driver, and in target.cpp for the pages that may meet the driver.
//
// Two kinds of cure cannot be passes. A fault that rules out a schedule is avoided in mapping/: see its uses of
// Target::Quirks. And code that the compiler writes itself, such as a builtin's routine, hides its own operands.
#pragma once

#include "kernelc/transpiler.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes::quirks {

using builtins::hidden;

// Any driver.
void hide_from_folding(Routines& routines);        // constant_folding.cpp; more with folds_derived_constants
void hide_zero_sums(Routines& routines);           // zero_sums.cpp
void forbid_regrouping(Routines& routines);        // regrouping.cpp
void roll_calls(Module& module);                   // inlined_calls.cpp
void move_long_arrays_to_scratch(Module& module);  // long_arrays.cpp; max_private_array, local_array_slots
void pack_long_arrays(Routines& routines);         // long_arrays.cpp; refuses by local_array_slots

// NVIDIA's driver, in nvidia/.
void break_chained_extremes(Routines& routines);     // chained_extremes.cpp
void hide_buffer_indices(Routines& routines);        // buffer_indices.cpp
void clamp_local_indices(Module& module);            // constant_indices.cpp
void hold_doubles_as_words(Routines& routines);      // double_digits.cpp
bool is_safe_double_literal(double value);           // double_digits.cpp, for the GLSL printer
void share_booleans_as_words(Module& module);        // shared_booleans.cpp
void hide_double_clamps(Routines& routines);         // double_modifiers.cpp
void hide_mirrored_differences(Routines& routines);  // mirrored_differences.cpp
void hide_double_conversions(Routines& routines);    // double_modifiers.cpp; misfolds_conversions
void hide_unsigned_conversions(Routines& routines);  // signed_conversions.cpp
void gather_chained_returns(Module& module);         // return_chains.cpp
void return_after_loops(Module& module);             // returns_in_loops.cpp
void hide_trip_counts(Routines& routines);           // trip_counts.cpp
Expr initial_value(const Variable& variable);        // unset_variables.cpp, for the GLSL printer; may not exist

// Chromium's software renderer.
void write_out_short_loops(Module& module);  // short_loops.cpp; keeps_short_loops

// Mesa's software renderer, in mesa/.
void compute_local_indices(Module& module);                // early_counters.cpp; steps_counters_early
std::string_view glsl_barrier(const Target& target);       // late_reads.cpp; moves_reads_past_barriers
void assume_short_loops(Module& module);                   // loop_budget.cpp; loop_budget
void outlast_loop_budget(Module& module, Shader& shader);  // loop_budget.cpp; loop_budget, may_cut_loops
void hide_minus_ones(Routines& routines);                  // negative_zero.cpp
void gather_many_exits(Module& module);                    // nesting.cpp; max_nesting
void flatten_branches(Module& module);                     // nesting.cpp; refuses by max_nesting
void repeat_reads_after_loops(Module& module);             // stale_reads.cpp; reuses_stale_reads

// What several cures share.

/// The operations that the driver compiles for a statement, once it has inlined the calls.
double inlined_size(const Stmt& stmt);
int count_of(const Block& code, Stmt::Kind kind);
/// Turns a function's returns into leaving one block, which one return follows.
void gather_returns(Module& module, Function& function);

}  // namespace kernelc::passes::quirks
