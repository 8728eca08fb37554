#include "ir/analysis/affine.hpp"

#include <algorithm>

#include "ir/build.hpp"

namespace kernelc::ir {

namespace {

/// Larger numbers may have wrapped, and their products would overflow here.
bool is_modest(const Affine& form) {
  const auto fits = [](std::int64_t n) { return std::abs(n) <= max_elements; };
  return fits(form.constant) && std::ranges::all_of(form.terms, [&](const auto& term) { return fits(term.second); });
}

}  // namespace

void Affine::add(const Affine& other, std::int64_t factor) {
  constant += other.constant * factor;
  for (const auto& [variable, amount] : other.terms) {
    if ((terms[variable] += amount * factor) == 0) terms.erase(variable);
  }
}

std::int64_t Affine::factor_of(Variable* variable) const {
  const auto term = terms.find(variable);
  return term == terms.end() ? 0 : term->second;
}

Expr Affine::to_expr() const {
  Expr sum = integer(0);
  for (const auto& [variable, factor] : terms) {
    Expr term = load(variable) * integer(std::abs(factor));
    sum = factor > 0 ? std::move(sum) + std::move(term) : std::move(sum) - std::move(term);
  }
  return constant >= 0 ? std::move(sum) + integer(constant) : std::move(sum) - integer(-constant);
}

std::optional<Affine> affine_of(const Expr& e, const KnownForms& known) {
  if (e.type != Type::i32) return std::nullopt;
  if (e.is_constant()) return Affine{.constant = static_cast<std::int64_t>(e.value)};
  if (e.is_scalar_load()) {
    const auto form = known.find(e.variable);
    return form != known.end() ? form->second : Affine{.terms = {{e.variable, 1}}};
  }
  if (!has(e.op, trait::modular)) return std::nullopt;
  const auto a = affine_of(e.args.front(), known);
  const auto b = a && e.args.size() == 2 ? affine_of(e.args.back(), known) : a;
  if (!a || !b) return std::nullopt;
  Affine result;
  if (e.op != Op::multiply) {
    if (e.op != Op::negate) result = *a;
    result.add(*b, e.op == Op::add ? 1 : -1);
  } else if (a->terms.empty() || b->terms.empty()) {
    result.add(a->terms.empty() ? *b : *a, a->terms.empty() ? a->constant : b->constant);
  } else {
    return std::nullopt;
  }
  return is_modest(result) ? std::optional(result) : std::nullopt;
}

std::optional<Affine> address_of(Module& module, const Expr& access) {
  Affine address;
  for (int axis = 0; axis < std::ssize(access.args); ++axis) {
    const Expr length = axis == 0 ? integer(0) : module.size(*access.variable, axis);
    auto index = affine_of(access.args[axis]);
    if (!index || !length.is_constant()) return std::nullopt;
    index->add(address, static_cast<std::int64_t>(length.value));
    if (!is_modest(*index)) return std::nullopt;
    address = std::move(*index);
  }
  return address;
}

}  // namespace kernelc::ir
