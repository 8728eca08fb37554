// tree-sitter's TypeScript grammar groups some expressions otherwise than TypeScript does. Parsing again with a few
// bytes replaced gives the right tree.
//
//   source             is read as           so the parser is given
//   a + b! * c         (a + b) * c          a + b  * c
//   a & b as T + c     (a & b) + c          a & b      + c
//   a >= b < c         a >= (b < c)         a >= b > c
//   i < n >> 1         i<n> > 1             i > n >> 1
//
// `>` has the precedence of `<` and opens no list of types. The converter takes an operator from the source.
#pragma once

#include <vector>

#include "syntax/tree.hpp"

namespace kernelc::syntax {

/// None for a tree that can be trusted.
std::vector<Patch> typescript_patches(const Sources& sources, const Tree& tree);

}  // namespace kernelc::syntax
