// A tuned shader serves one call's sizes, so it takes them as constants, and with them the scalars that shape its
// indices, branches and loops. The host checks each of these assumptions.
//
//   before: loop k < n { sum += scale * a[y * n + k] }
//   after:  loop k < 512 { sum += scale * a[y * 512 + k] }
#include "ir/analysis/definitions.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

/// The integer variables that indices and conditions are made from.
VariableSet shaping_variables(const Block& code) {
  std::vector<const Expr*> uses;
  for_each_mention(code, [&](const Expr& e) {
    for (const Expr& index : e.args) uses.push_back(&index);
  });
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (is_loop(stmt) || stmt.kind == Stmt::Kind::if_) uses.push_back(&stmt.value);
  });
  return Definitions(code).sources_of(uses, [](const Expr& e) { return e.is_scalar_load() && is_word(e.type); });
}

}  // namespace

void specialise_sizes(Module& module, const Block& code) {
  using Kind = Quantity::Kind;
  const auto specialise = [&](const Quantity& quantity) {
    const double value = value_of(quantity, *module.call);
    module.assume(quantity, value, value);
  };
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis) {
    specialise({.kind = Kind::output, .axis = axis});
    if (!module.signature.regional) continue;
    specialise({.kind = Kind::origin, .axis = axis});
    specialise({.kind = Kind::extent, .axis = axis});
  }
  if (module.signature.windows) specialise({.kind = Kind::first_cell});
  const VariableSet shaping = shaping_variables(code);
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool is_steady =
        quantity.kind == Kind::scalar && shaping.contains(uniform) && !module.call->arguments.at(quantity.input).varies;
    const bool places_window =
        quantity.kind == Kind::window_rows || quantity.kind == Kind::last_row || quantity.kind == Kind::rows_skipped;
    if (quantity.kind == Kind::length || places_window || is_steady) specialise(quantity);
  }
}

}  // namespace kernelc::passes
