// An integer as a sum of variables with constant factors: how an index moves with the thread and the loop counters.
#pragma once

#include <map>
#include <optional>

#include "ir/walk.hpp"

namespace kernelc::ir {

struct Affine {
  std::map<Variable*, std::int64_t, ById> terms;
  std::int64_t constant = 0;

  void add(const Affine& other, std::int64_t factor = 1);
  [[nodiscard]] std::int64_t factor_of(Variable* variable) const;
  [[nodiscard]] Expr to_expr() const;
};

/// The forms of variables that are known to have one.
using KnownForms = std::map<const Variable*, Affine>;

std::optional<Affine> affine_of(const Expr& e, const KnownForms& known = {});

/// The position of an array's element among all its elements, if every index is affine and the sizes are known.
std::optional<Affine> address_of(Module& module, const Expr& access);

}  // namespace kernelc::ir
