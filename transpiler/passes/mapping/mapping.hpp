// Decides which invocation computes each cell. To add a kind of schedule:
//
//   1. give it a struct in kernelc/schedule.hpp, and a place in the variant there
//   2. in a new file here, write `propose_NAME` and `write_main` from the parts in cells.hpp, and declare them below
//   3. in choose.cpp, call the first from propose(), and put the struct into words
//   4. name it in tests/conformance/lib/schedules.js, so that CI fails unless it runs
#pragma once

#include "kernelc/transpiler.hpp"
#include "passes/mapping/cells.hpp"

namespace kernelc::passes {

/// For a module with Signature::windows. It comes before the schedule is chosen.
void index_windows(Module& module);

/// Chooses a schedule and writes its `main`. Records the choice, and what else was on offer, in `shader`.
void map_cells(Module& module, const Request& request, Shader& shader);

struct Inlined {
  Block code;
  std::vector<Variable*> results;  ///< Locals that stand for Module::results.
};

/// A copy of the kernel with no calls, and with variables of its own.
Inlined inline_kernel(Module& module);
/// Likewise, and it ends by storing its results. The module's call must be known.
Block inline_with_stores(Module& module);
/// For code with no calls. The arguments that vary stay uniforms.
void specialise_sizes(Module& module, const Block& code);

struct Candidate {
  Schedule schedule;
  double gain = 1;  ///< The expected speed-up over one cell for each invocation.
};

/// Tells the user why there is no tuned shader, and gives no candidates.
std::vector<Candidate> decline(Module& module, const std::string& why);

void write_main(Module& module, schedule::Plain plain);

// `plain_time` is the cost model's time for one cell for each invocation.

/// Leaves the code of one cell of the interior as the module's entry.
std::vector<Candidate> propose_tiles(Module& module, const Block& kernel, const Request& request, double plain_time);
void write_main(Module& module, const Tiles& layout);

std::vector<Candidate> propose_teams(Module& module, double plain_time);
void write_main(Module& module, const schedule::Teams& layout);

/// Gives no candidate unless a read that is scattered along the grid's rows is not so down its columns.
std::vector<Candidate> propose_transposition(Module& original, const Inlined& kernel);
void write_main(Module& module, const schedule::Transposition& transposition);

/// Gives a candidate only if each long loop walks a segment of some arrays, as a sparse row's does.
std::vector<Candidate> propose_segments(Module& module);
void write_main(Module& module, schedule::Segments layout);

/// The one schedule of a kernel with Signature::reduce. Refuses a kernel that cannot have it.
schedule::Reduction propose_reduction(const Module& module);
void write_main(Module& module, schedule::Reduction reduction);

/// Says of each array that atomics change whether it can be privatised. Gives no candidate if none can.
std::vector<Candidate> propose_privatised_atomics(Module& module);
void write_main(Module& module, schedule::PrivatisedAtomics atomics);

}  // namespace kernelc::passes
