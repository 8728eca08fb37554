// A draw has only so many attachments. A fragment shader that needs more is drawn several times, and each draw keeps
// its own share of them. The draws are the layers of the run, so first_invocation's z says which one this is.
//
//   before: attachment0 = a;  ...;  attachment4 = e
//   after:  attachment0 = a;  ...;  if (draw == 1) attachment0 = e
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes {

/// For a `main` that assigns its attachments once each, in order.
void split_into_draws(ir::Module& module);

}  // namespace kernelc::passes
