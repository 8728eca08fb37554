// The functions that a kernel calls but does not define in JavaScript. `call` is always the node of the call.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

// library.cpp: Math, Number, Atomics, sampling, and the user's own GLSL.

/// The members of a builtin object that are not numbers.
std::vector<std::string> members_of(const std::string& object);
Value builtin_member(const ir::Module& module, const std::string& object, const std::string& key, Span span);
Value call_builtin(Memory& memory, const std::string& name, std::vector<Value> arguments, const Node& call);
Value call_native(Memory& memory, const script::NativeFunction& native, std::vector<Value> arguments, Site call);

// local_arrays.cpp: the arrays that `new` makes, and their methods.

/// Lowers a call's arguments. An error in the callee is the more telling one, so it is looked for first.
using Arguments = std::function<std::vector<Value>()>;

Value call_method(Memory& memory, Value object, const Arguments& arguments, Site call);
/// `filling` is that of `new Array(n).fill(filling)`.
Value construct(Memory& memory, Site call, std::optional<Value> filling, const Arguments& arguments);

}  // namespace kernelc::lower
