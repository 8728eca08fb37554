// The passes that decide what a cell computes, in the order in which they run. Each is in the file named beside it,
// which starts with why it exists.
#pragma once

#include "kernelc/transpiler.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

/// The most elements that an array may have, to become separate variables.
inline constexpr int most_split_elements = 128;

void store_returns(Module& module);                             // returns.cpp
void split_small_arrays(Module& module, Function& root);        // small_arrays.cpp
void order_writes(Module& module);                              // writes.cpp
void keep_arrays_in_registers(Module& module, Function& root);  // registers.cpp
void infer_numbers(Module& module);                             // numbers.cpp
void trap_nan(Module& module);                                  // trap_nan.cpp
void contract_fma(Module& module);                              // contract_fma.cpp
void inline_callbacks(Module& module);                          // callbacks.cpp
void limit_turns(Module& module);                               // turn_limit.cpp
void decide_in_place(Module& module);                           // in_place.cpp

/// Gives an empty module the code of the fusion's stages, which have been through the passes above.
void fuse_kernels(Module& module, const Fusion& fusion, std::span<Module> stages);  // fuse_kernels.cpp

}  // namespace kernelc::passes

namespace kernelc {

/// The kernel after lowering and those passes. It refers to the script and the request. See compile.cpp.
std::unique_ptr<ir::Module> meaning_of(const Script& script, const Entry& kernel, const Request& request);

}  // namespace kernelc
