// An integer as a sum of variables with constant factors: how an index moves with the thread and the loop counters.
#pragma once

#include <map>
#include <optional>

#include "passes/support.hpp"

namespace kernelc::passes::schedule {

struct Affine {
  std::map<ir::Variable*, std::int64_t, ById> terms;
  std::int64_t constant = 0;

  void add(const Affine& other, std::int64_t factor = 1);
  [[nodiscard]] std::int64_t factor_of(ir::Variable* variable) const;
  [[nodiscard]] ir::Expr to_expr() const;
};

/// The forms of variables that are known to have one.
using KnownForms = std::map<const ir::Variable*, Affine>;

std::optional<Affine> affine_of(const ir::Expr& e, const KnownForms& known = {});

/// The position of an array's element among all its elements, if every index is affine and the sizes are known.
std::optional<Affine> address_of(ir::Module& module, const ir::Expr& access);

}  // namespace kernelc::passes::schedule
