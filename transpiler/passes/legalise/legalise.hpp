// The passes that put a kernel in the terms of its target's language, in the order in which they run. Each is in the
// file named beside it, which starts with why it exists. What a driver gets wrong is not here, but in quirks/.
#pragma once

#include <map>

#include "passes/pass.hpp"
#include "passes/routines.hpp"

namespace kernelc::passes {

void check_local_memory(Module& module);         // local_arrays.cpp
void write_logs(Routines& routines);             // logs.cpp
void guard_index_reads(Routines& routines);      // bounds.cpp
void expand_builtins(Routines& routines);        // builtins.cpp
void read_whole_texels(Module& module);          // whole_texels.cpp
void guard_accesses(Routines& routines);         // bounds.cpp
void expand_changed_arrays(Routines& routines);  // changed_arrays.cpp
void expand_samples(Routines& routines);         // sampling.cpp
void lower_storage(Routines& routines);          // storage.cpp
void expand_fills(Module& module);               // local_arrays.cpp
void report_faults(Routines& routines);          // faults.cpp
void split_into_draws(Module& module);           // draws.cpp
void fit_dialect(Routines& routines);            // dialect.cpp
void structure_jumps(Module& module);            // jumps.cpp
void end_with_returns(Module& module);           // jumps.cpp
void place_variables(Module& module);            // scopes.cpp
void assign_names(Module& module);               // names.cpp

// The parts of those that other passes and the printers use.

/// The position of an element among all its array's. It takes the indices, which come first among an access's operands.
Expr flat_index(Module& module, const Variable& array, std::vector<Expr>& indices);

/// A fault's site and details, as the arguments of the routine that records them.
std::vector<Routines::Argument> fault_details(std::vector<Expr> words);

/// Leaves no labelled block in the code.
void remove_blocks(Module& module, Block& code);
/// Moves the step of each loop that `must_move` picks to the end of its body.
void move_steps_into_bodies(Module& module, Block& code, const std::function<bool(const Stmt& loop)>& must_move);

/// Each local array and each table, which a driver keeps alike, with its first place in the source.
using LocalArrays = std::map<const Variable*, Span, ById>;
LocalArrays local_arrays(const std::vector<Function*>& functions);
int total_elements(const LocalArrays& arrays);
inline int words_in(Type element) { return element == Type::wide ? 2 : 1; }

/// Those of an invocation's own variables that more than one of the functions name.
VariableSet shared_variables(const std::vector<Function*>& functions);
/// The variables that stand outside all functions, in the order of their declarations.
std::vector<Variable*> module_variables(const Module& module);

}  // namespace kernelc::passes
