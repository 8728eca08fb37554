// A shader cannot throw, so one that can fail gets a status output: a buffer on compute, one more attachment on
// fragment. The first fault is the one that is kept.
//
//   before: fault site, detail
//   after:  fail(site, detail), which records both unless a fault is there already
#pragma once

#include "passes/routines.hpp"

namespace kernelc::passes {

void report_faults(Routines& routines);

}  // namespace kernelc::passes
