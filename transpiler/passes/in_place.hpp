// A result may overwrite an input if each thread reads only its own cell of it, and the two have one layout.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// Sets Reflection::in_place if Signature::overwrites can be granted.
void decide_in_place(ir::Module& module);

}  // namespace kernelc::passes
