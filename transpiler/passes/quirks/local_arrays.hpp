// What the passes that move local arrays elsewhere have in common.
#pragma once

#include <map>
#include <vector>

#include "ir/ir.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

/// Each local array and each table, which a driver keeps alike, with its first place in the source.
using LocalArrays = std::map<const ir::Variable*, ir::Span, ById>;

LocalArrays local_arrays(const std::vector<ir::Function*>& functions);
int total_elements(const LocalArrays& arrays);

/// A pair takes two words, and any other element one.
int words_in(ir::Type element);
ir::Expr to_word(ir::Expr value);
ir::Expr from_word(ir::Type type, ir::Expr bits);

}  // namespace kernelc::passes
