// Where JavaScript's answer cannot be given for only some values, lowering tests for those and fails the run. The range
// analysis later removes each test that can never hold.
#pragma once

#include <string>

#include "lower/value.hpp"

namespace kernelc::lower {

void fail_if(ir::Builder& code, Expr condition, Span span, std::string message, std::string help);

/// Throws CompileError for a failure that every thread must reach, so that the user need not run to see it.
void refuse_certain_failure(const ir::Module& module);

}  // namespace kernelc::lower
