// Puts a function's body in the place of its call.
//
//   before: y = half(a[x])
//   after:  v = a[x]; block { returned = v * 0.5; leave }; y = returned
#pragma once

#include "ir/rewrite.hpp"

namespace kernelc::ir {

/// Says which functions to inline.
using InlineTest = std::function<bool(const Function&)>;

/// Inlines the chosen calls, and the chosen calls within those. A function's variables keep their address space.
void inline_calls(Module& module, Block& code, const InlineTest& is_chosen);

/// A copy of the body, as one labelled block that its `return`s leave, and with the chosen calls inlined.
Stmt inlined_body(Module& module, const Function& function, const InlineTest& is_chosen);

inline bool every_function(const Function& /*function*/) { return true; }

}  // namespace kernelc::ir
