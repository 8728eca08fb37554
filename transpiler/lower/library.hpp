// Math, Number, Atomics, sampling, and the user's own GLSL. `call` is always the node of the call.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

/// The members of a builtin object that are not numbers.
std::vector<std::string> members_of(const std::string& object);
Value builtin_member(const ir::Module& module, const std::string& object, const std::string& key, Span span);
Value call_builtin(Memory& memory, const std::string& name, std::vector<Value> arguments, const Node& call);
Value call_native(Memory& memory, const script::NativeFunction& native, std::vector<Value> arguments, Site call);

}  // namespace kernelc::lower
