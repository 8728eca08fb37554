#include "ir/analysis/known_forms.hpp"

#include <cmath>
#include <utility>

#include "ir/build.hpp"

namespace kernelc::ir {

namespace {

bool is_unbounded(const Expr& e) { return !e.args.empty() && e.fact == fact_of(Type::i32); }

}  // namespace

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

void Wrapping::add_copy(const Variable* copy, const Variable* original) { sizes_[copy] = sizes_[original]; }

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
