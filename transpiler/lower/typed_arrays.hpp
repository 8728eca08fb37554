// JavaScript's typed arrays, as local arrays: each converts what is stored in it.
#pragma once

#include <string_view>

#include "ir/build.hpp"

namespace kernelc::lower {

struct TypedArray {
  std::string_view name;
  Element element;
  bool clamps = false;
};

/// Null if that is not the name of one.
const TypedArray* typed_array_named(std::string_view name);

/// What an element holds once it is given `value`.
ir::Expr stored_in(const TypedArray& type, ir::Expr value, ir::Builder& code);

}  // namespace kernelc::lower
