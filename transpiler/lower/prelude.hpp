// The part of JavaScript's library that is written in JavaScript, in prelude/. It is lowered as a helper is, but it
// has no place in the user's files: its errors and faults are shown at the call.
#pragma once

#include "lower/value.hpp"

namespace kernelc::lower {

enum class Prelude { arrays, bigints, errors };

/// A function or a class that a file of the prelude exports.
std::optional<Callable> prelude(Prelude file, std::string_view name);
/// A name at the top of such a file. One that it imports is a Builtin; see intrinsics.cpp.
Value prelude_variable(const Binding& binding);
inline bool is_prelude(const Callable& code) {
  return code.source != nullptr && code.source->span.file == syntax::prelude_file;
}
/// Whether the function stands in prelude/arrays.js.
bool is_array_method(const Callable& code);

/// A BigInt is an object of the prelude's class for it.
bool is_bigint(const Value& value);
/// An exact one with these three words.
Value bigint_of(std::vector<Value> words);

std::string class_name(const Node& definition);

}  // namespace kernelc::lower
