// Memory: what is known before the run. Lowering needs that only where it decides a shape, such as an array's length
// or the depth of a recursion. All else is left to the range analysis.
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using Known = std::optional<double>;

/// What a helper returns, if it does nothing but name some values and return one.
const Expr* only_result(const ir::Function& helper) {
  const auto is_naming = [](const ir::Stmt& stmt) { return stmt.assigns() && !stmt.target.variable->is_mutable; };
  if (!helper.is_pure || helper.body.empty() || helper.body.back().kind != ir::Stmt::Kind::return_) return nullptr;
  return std::all_of(helper.body.begin(), helper.body.end() - 1, is_naming) ? &helper.body.back().value : nullptr;
}

Known fold(const Expr& e, const std::function<Known(const ir::Variable&)>& value_of) {
  if (e.is_constant()) return e.value;
  if (e.is_scalar_load()) return value_of(*e.variable);
  if (const Expr* result = e.op == Op::call ? only_result(*e.callee) : nullptr) return fold(*result, value_of);
  if (e.op != Op::select && ir::info(e.op).fold == nullptr) return std::nullopt;
  const Known first = fold(e.args.front(), value_of);
  if (e.op == Op::select) return first ? fold(e.args[*first != 0 ? 1 : 2], value_of) : std::nullopt;
  const bool is_logical = ir::is_lazy(e.op);
  const Known last = e.args.size() > 1 && (first || is_logical) ? fold(e.args.back(), value_of) : first;
  if (const double deciding = e.op == Op::or_ ? 1 : 0; is_logical && (first == deciding || last == deciding))
    return deciding;
  return first && last ? Known(ir::info(e.op).fold(*first, *last)) : std::nullopt;
}

bool is_input_length(const ir::Variable& variable) {
  return variable.space == ir::AddressSpace::uniform && variable.quantity.kind == Quantity::Kind::length;
}

}  // namespace

Known Memory::constant_value(const Expr& expr) const {
  return fold(expr,
              [&](const ir::Variable& v) { return constants_.contains(&v) ? Known(constants_.at(&v)) : std::nullopt; });
}

Known Memory::assumed_value(const Expr& expr, double most) {
  std::map<Quantity, double> lengths;
  std::unordered_map<const ir::Variable*, Known> found;
  const std::function<Known(const ir::Variable&)> known = [&](const ir::Variable& v) -> Known {
    if (constants_.contains(&v)) return constants_.at(&v);
    if (sizes_.contains(&v)) return found.contains(&v) ? found[&v] : found[&v] = fold(sizes_.at(&v), known);
    if (!is_input_length(v)) return std::nullopt;
    if (module.call != nullptr) return lengths[v.quantity] = value_of(v.quantity, *module.call);
    const ParameterType& type = module.reflection.inputs.at(v.quantity.input).type;
    if (v.quantity.axis + 1 != type.rank || type.last_axis == 0) return std::nullopt;
    return lengths[v.quantity] = type.last_axis;
  };
  const Known value = fold(expr, known);
  if (!value || !(*value <= most)) return std::nullopt;
  for (const auto& [quantity, length] : lengths) module.assume(quantity, length, length);
  return value;
}

void Memory::note_if_constant(const ir::Variable* variable, const Expr& value) {
  const auto is_size = [&](const Expr& e) {
    return e.op == Op::call || (e.is_scalar_load() && (is_input_length(*e.variable) || sizes_.contains(e.variable)));
  };
  if (const Known known = constant_value(value)) {
    constants_[variable] = *known;
  } else if (ir::any_node(value, is_size)) {
    sizes_[variable] = value;
  }
}

}  // namespace kernelc::lower
