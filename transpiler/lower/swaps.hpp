// The two ways to exchange elements of one array. Assigning a row copies it, and so makes an alias that aliases.hpp
// would have to refuse; but after a whole swap, each row is again in just one place.
#pragma once

#include <span>

#include "syntax/ast.hpp"

namespace kernelc::lower {

/// `[m[i], m[j]] = [m[j], m[i]]`
bool is_swap(const syntax::Node& expression);
/// Whether the statements begin with `t = m[i]; m[i] = m[j]; m[j] = t`, and nothing else reads `t`.
bool is_swap_by_variable(std::span<syntax::Node* const> statements);

}  // namespace kernelc::lower
