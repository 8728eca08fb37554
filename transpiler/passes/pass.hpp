// What every pass works with: the IR, the builder and the walkers, with no `ir::` before their names.
//
// A pass is one function of a Module, in a file that starts with why it exists and the shortest before and after. Its
// folder's header declares it, and compile.cpp says when it runs.
#pragma once

#include <fmt/format.h>

#include "ir/build.hpp"
#include "ir/rewrite.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {
using namespace ir;
}  // namespace kernelc::passes
