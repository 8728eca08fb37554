// Lowerer: what a kernel is given at each run. Its parameters and the grid.
#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernelc/wording.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

ir::Fact element_fact(const ParameterType& type) {
  const Element element = type.element;
  if (element == Element::i53 || (element == Element::f32 && type.whole_bits != 0)) {
    const double most =
        type.whole_bits != 0 && type.whole_bits <= FLT_MANT_DIG ? std::exp2(type.whole_bits) : ir::infinity;
    return {.low = -most, .high = most, .may_be_nan = true, .in_float = element != Element::i53};
  }
  if (info(element).is_integer) return ir::Fact::whole(info(element).low, info(element).high);
  if (element == Element::unorm8) return {.low = 0, .high = 1, .grain = ir::Grain::fraction};
  return ir::Fact::any_float();
}

/// The most indices that stand directly on a parameter. As a first guess at its rank, it saves rounds of lowering.
ParameterType type_by_indices(const Node& parameter) {
  int rank = 0;
  if (parameter.binding == nullptr || parameter.binding->reassigned) return {};
  for (const Node* use : parameter.binding->references) {
    int indices = 0;
    for (;
         use->parent->kind == Kind::index && use->parent->children[0] == use && (*use->parent)[1].kind != Kind::string;
         use = use->parent)
      ++indices;
    rank = std::clamp(indices, rank, max_input_rank);
  }
  return {.kind = rank > 0 ? ParameterType::Kind::array : ParameterType::Kind::scalar, .rank = rank};
}

}  // namespace

void Lowerer::declare_inputs() {
  const Signature& signature = module_.signature;
  const Node& function = *frames_.front().function;
  std::vector<Input>& inputs = module_.reflection.inputs;
  for (std::size_t i = 0; i < entry_.parameters.size(); ++i) {
    const bool is_given = i < signature.parameters.size() && signature.parameters[i];
    if (!is_given) lessons_.guesses.try_emplace(static_cast<int>(i), type_by_indices(function[i + 1]));
    inputs.push_back({.name = entry_.parameters[i],
                      .type = is_given ? *signature.parameters[i] : lessons_.guesses[static_cast<int>(i)]});
  }
  for (const auto& [name, type] : signature.bound_constants)
    inputs.push_back({.name = name, .origin = Input::Origin::constant, .type = type});
  for (int i = static_cast<int>(entry_.parameters.size()); i < std::ssize(inputs); ++i) {
    bound_constants_[inputs[i].name] = input_value(i, site(function));
  }
  const int stated_rank = signature.grid_rank != 0 ? signature.grid_rank : static_cast<int>(entry_.output.size());
  module_.reflection.grid_rank = stated_rank != 0 ? stated_rank : lessons_.grid_rank;
}

Value Lowerer::input_value(int index, Site at) {
  const Input input = module_.reflection.inputs.at(index);
  const auto& given = module_.signature.parameters;
  const bool is_guessed = input.origin == Input::Origin::parameter && (index >= std::ssize(given) || !given[index]);
  const auto component = [&](int axis) {
    Expr value = read(module_.uniform({.kind = Quantity::Kind::scalar, .input = index, .axis = axis}));
    return scalar(input.type.scalar == ScalarType::boolean ? arithmetic(Op::truthy, std::move(value))
                                                           : std::move(value));
  };
  switch (input.type.kind) {
    case ParameterType::Kind::absent: return undefined();
    case ParameterType::Kind::scalar: {
      Value value = component(0);
      value.guess = is_guessed ? index : -1;
      value.name = fmt::format("'{}' is a number, not an array", input.name);
      return value;
    }
    case ParameterType::Kind::vector: {
      Value literal{.kind = Value::Kind::tuple, .literal = at};
      for (int axis = 0; axis < input.type.last_axis; ++axis) literal.children.push_back(component(axis));
      Value vector = memory_.hold(std::move(literal), at, "user_" + input.name);
      vector.children.front().store->access = Store::Access::constant;
      vector.children.front().store->name = input.name;
      return vector;
    }
    case ParameterType::Kind::array: break;
  }
  if (input.type.element == Element::f64 && input.type.whole_bits == 0 && module_.real() == Type::f32) {
    module_.report(Severity::warning, at.node->span,
                   fmt::format("'{}' holds 64-bit floats, which are read as 32-bit ones", input.name),
                   fmt::format("set {} to keep all their digits", spell(Setting::double_precision)));
  }
  Value array = add_input_array(index, std::vector<int>(input.type.rank));
  first_cell(array).store->guess = is_guessed ? index : -1;
  return array;
}

Value Lowerer::add_input_array(int index, std::vector<int> shape) {
  Input& input = module_.reflection.inputs.at(index);
  const Element element = input.type.element;
  const Type type = element == Element::i53     ? module_.wide()
                    : !info(element).is_integer ? module_.real()
                    : element == Element::u32   ? Type::u32
                                                : Type::i32;
  ir::Variable* variable = module_.add_variable("user_" + input.name, type, std::move(shape), ir::Storage::input);
  variable->index = index;
  variable->fact = element_fact(input.type);
  variable->is_mutable = variable->is_atomic = input.changed = lessons_.atomic_inputs.contains(index);
  Value value = cell_of(
      lessons_.stores.emplace_back(Store{.variable = variable, .access = Store::Access::input, .name = input.name}));
  for (int axis = variable->rank() - 1; axis >= 0; --axis) {
    Expr length = module_.length(*variable, axis);
    if (!length.is_constant()) {
      const bool is_empty = module_.call != nullptr && value_of(length.variable->quantity, *module_.call) == 0;
      if (is_empty) length.variable->fact.low = 0;
      module_.assume(length.variable->quantity, 0, max_axis);
    }
    value = array_of(std::move(length), std::move(value));
  }
  return value;
}

Value Lowerer::grid_value(const std::string& object, const std::string& key, const Node& node) {
  const std::size_t position = key.size() == 1 ? std::string_view("xyz").find(key) : std::string_view::npos;
  if (position == std::string_view::npos)
    refuse(node.span, fmt::format("{} has no property '{}'", object, key), "it has x, y and z");
  const int axis = static_cast<int>(position);
  const bool is_thread = object == "this.thread";
  if (is_thread) thread_axes_ = std::max(thread_axes_, axis + 1);
  int& rank = module_.reflection.grid_rank;
  if (axis >= rank && module_.signature.grid_rank == 0 && entry_.output.empty()) {
    rank = lessons_.grid_rank = axis + 1;
    lessons_.is_new = lessons_.is_new || has_used_whole_grid_;
  }
  if (axis >= rank) return scalar(ir::number(is_thread ? 0 : 1));
  return scalar(
      read(is_thread ? module_.thread.at(axis) : module_.uniform({.kind = Quantity::Kind::output, .axis = axis}), {},
           node.span));
}

}  // namespace kernelc::lower
