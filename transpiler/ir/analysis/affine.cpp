#include "ir/analysis/affine.hpp"

#include "ir/build.hpp"

namespace kernelc::ir {
namespace {

/// Larger numbers may have wrapped, and their products would overflow here.
bool is_modest(const Affine& form) {
  const auto fits = [](std::int64_t n) { return std::abs(n) <= max_elements; };
  return fits(form.constant) && std::ranges::all_of(form.terms, [&](const auto& term) { return fits(term.second); });
}

bool is_unbounded(const Expr& e) { return !e.args.empty() && e.fact == fact_of(Type::i32); }

}  // namespace

void Affine::add(const Affine& other, std::int64_t factor) {
  constant += other.constant * factor;
  for (const auto& [variable, amount] : other.terms) {
    if ((terms[variable] += amount * factor) == 0) terms.erase(variable);
  }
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
  if (e.op == Op::multiply && !a->terms.empty() && !b->terms.empty()) return std::nullopt;
  Affine result = is_sum(e.op) ? *a : Affine{};
  if (e.op == Op::multiply) {
    result.add(a->terms.empty() ? *b : *a, a->terms.empty() ? a->constant : b->constant);
  } else {
    result.add(*b, e.op == Op::add ? 1 : -1);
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

void Forms::add(const Variable* variable, Affine form) {
  for (const auto& [term, factor] : form.terms) users_[term].push_back(variable);
  known_[variable] = std::move(form);
}

void Forms::add(const KnownForms& forms) {
  for (const auto& [variable, form] : forms) add(variable, form);
}

KnownForms Forms::take(const VariableSet& written) {
  KnownForms taken;
  for (const Variable* variable : written) {
    taken.insert(known_.extract(variable));
    const auto is_written = [&](const auto& term) { return term.first == variable; };
    for (const Variable* user : std::exchange(users_[variable], {})) {
      const auto form = known_.find(user);
      if (form != known_.end() && std::ranges::any_of(form->second.terms, is_written))
        taken.insert(known_.extract(form));
    }
  }
  return taken;
}

Wrapping::Wrapping(const Block& code) {
  for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.target.type != Type::i32) return;
    double& size = sizes_[stmt.target.variable];
    size = std::max(size, stmt.value.fact.magnitude());
    if (is_suspect(stmt.value) && affine_of(stmt.value)) suspects_.insert(stmt.target.variable);
  });
}

void Wrapping::add_counter(const Variable* counter, int turns) {
  sizes_[counter] = turns;
  suspects_.erase(counter);
}

bool Wrapping::may_wrap(const Expr& side, const Affine& first, double distance) const {
  const auto start = static_cast<double>(first.constant);
  const double size = std::max(std::abs(start), std::abs(start + distance)) + size_of_terms(first);
  return is_unbounded(side) || (size > i32_max && is_suspect(side));
}

bool Wrapping::may_wrap_inside(const Expr& index, const Affine& form) const {
  const double size = std::abs(static_cast<double>(form.constant)) + size_of_terms(form);
  // Only a test of a variable can have shown that a wrapped value is inside.
  return size > u32_max - max_axis && any_node(index, [&](const Expr& e) { return suspects_.contains(e.variable); });
}

bool Wrapping::is_suspect(const Expr& root) const {
  return any_node(root, [&](const Expr& e) { return is_unbounded(e) || suspects_.contains(e.variable); });
}

double Wrapping::size_of_terms(const Affine& form) const {
  double total = 0;
  for (const auto& [variable, factor] : form.terms) {
    const auto noted = sizes_.find(variable);
    const double size = noted != sizes_.end() ? noted->second : variable->fact.magnitude();
    total += std::abs(static_cast<double>(factor)) * size;
  }
  return total;
}

}  // namespace kernelc::ir
