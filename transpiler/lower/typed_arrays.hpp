// JavaScript's typed arrays, as local arrays: each converts what is stored in it.
#pragma once

#include "ir/build.hpp"
#include "script/evaluate/typed_array.hpp"

namespace kernelc::lower {

using script::typed_array_named;
using script::TypedArray;

/// What an element holds once it is given `value`.
ir::Expr stored_in(const TypedArray& type, ir::Expr value, ir::Builder& code);

}  // namespace kernelc::lower
