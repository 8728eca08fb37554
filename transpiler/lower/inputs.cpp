// Lowerer: what a kernel is given. Parameters, constants and the grid.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

constexpr int max_rank = 4;

ir::Fact element_fact(Element element) {
  if (info(element).is_integer) return ir::Fact::whole(info(element).low, info(element).high);
  if (element == Element::unorm8) return {.low = 0, .high = 1, .grain = ir::Grain::fraction};
  return ir::Fact::any_float();
}

ir::Fact fact_of_all(const std::vector<double>& values) {
  ir::Fact all;
  for (const double value : values) all = ir::join(all, ir::Fact::of(value));
  return all;
}

template <typename T>
std::vector<std::byte> bytes_of(const std::vector<double>& values) {
  const std::vector<T> converted(values.begin(), values.end());
  std::vector<std::byte> bytes(converted.size() * sizeof(T));
  std::memcpy(bytes.data(), converted.data(), bytes.size());
  return bytes;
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
    rank = std::clamp(indices, rank, max_rank);
  }
  return {.kind = rank > 0 ? ParameterType::Kind::array : ParameterType::Kind::scalar, .rank = rank};
}

/// A large table, in the narrowest 32- or 64-bit element that keeps its numbers.
Input table_input(const std::string& name, const std::vector<double>& values, int rank, Type real) {
  const ir::Fact fact = fact_of_all(values);
  Input input{.name = name, .origin = Input::Origin::table, .type = {.kind = ParameterType::Kind::array, .rank = rank}};
  const auto use = [&](Element element, std::vector<std::byte> bytes) {
    input.type.element = element;
    input.data = std::move(bytes);
  };
  if (fact.fits_i32()) {
    use(Element::i32, bytes_of<std::int32_t>(values));
  } else if (fact.fits_u32()) {
    use(Element::u32, bytes_of<std::uint32_t>(values));
  } else if (real == Type::f32) {
    use(Element::f32, bytes_of<float>(values));
  } else {
    use(Element::f64, bytes_of<double>(values));
  }
  return input;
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
      vector.children.front().store->variable->zero_outside = input.type.scalar != ScalarType::real;
      return vector;
    }
    case ParameterType::Kind::array: break;
  }
  if (input.type.element == Element::f64 && module_.real() == Type::f32) {
    module_.report(Severity::warning, at.node->span,
                   fmt::format("'{}' holds 64-bit floats, which are read as 32-bit ones", input.name),
                   "pass --precision double to keep all their digits");
  }
  Value array = add_input_array(index, std::vector<int>(input.type.rank), true);
  first_cell(array).store->guess = is_guessed ? index : -1;
  return array;
}

Value Lowerer::add_input_array(int index, std::vector<int> shape, bool is_typed) {
  Input& input = module_.reflection.inputs.at(index);
  const Element element = input.type.element;
  const Type type = !info(element).is_integer ? module_.real() : element == Element::u32 ? Type::u32 : Type::i32;
  ir::Variable* variable = module_.add_variable("user_" + input.name, type, std::move(shape), ir::Storage::input);
  variable->index = index;
  variable->fact = element_fact(element);
  variable->zero_outside = is_typed && info(element).is_integer;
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

Value Lowerer::constant_value(const Constant& constant, const std::string& name, Span span) {
  if (constant.kind == Constant::Kind::number) return scalar(ir::number(constant.number));
  if (constant.kind == Constant::Kind::boolean) return scalar(ir::boolean(constant.number != 0));
  if (const auto known = constants_.find(&constant); known != constants_.end()) return known->second;
  std::optional<Value> value =
      constant.kind == Constant::Kind::array ? constant_table({&constant}, {}, name) : std::nullopt;
  if (!value) {
    value = {.kind = constant.kind == Constant::Kind::array ? Value::Kind::tuple : Value::Kind::record,
             .keys = constant.keys};
    for (std::size_t i = 0; i < constant.items.size(); ++i) {
      const std::string part = constant.keys.empty() ? std::to_string(i) : constant.keys[i];
      value->children.push_back(constant_value(constant.items[i], fmt::format("{}_{}", name, part), span));
    }
  }
  return constants_[&constant] = std::move(*value);
}

/// `items` are the constants at every index of `shape`. If they all have one form, each of its leaves becomes a table.
std::optional<Value> Lowerer::constant_table(const std::vector<const Constant*>& items, const std::vector<int>& shape,
                                             const std::string& name) {
  const Constant& first = *items.front();
  const auto is_alike = [&](const Constant* item) {
    return item->kind == first.kind && item->keys == first.keys && item->items.size() == first.items.size();
  };
  if (!std::ranges::all_of(items, is_alike)) return std::nullopt;
  if (first.kind == Constant::Kind::object) {
    Value record{.kind = Value::Kind::record, .keys = first.keys};
    for (std::size_t i = 0; i < first.keys.size(); ++i) {
      std::vector<const Constant*> column;
      column.reserve(items.size());
      for (const Constant* item : items) column.push_back(&item->items[i]);
      auto part = constant_table(column, shape, fmt::format("{}_{}", name, first.keys[i]));
      if (!part) return std::nullopt;
      record.children.push_back(std::move(*part));
    }
    return record;
  }
  if (first.kind == Constant::Kind::array) {
    if (first.items.empty()) return std::nullopt;
    std::vector<const Constant*> inner;
    for (const Constant* item : items) {
      for (const Constant& element : item->items) inner.push_back(&element);
    }
    std::vector<int> deeper = shape;
    deeper.push_back(static_cast<int>(first.items.size()));
    auto element = constant_table(inner, deeper, name);
    if (!element) return std::nullopt;
    if (first.element && element->kind == Value::Kind::cell)
      element->store->variable->zero_outside = info(*first.element).is_integer;
    return array_of(ir::number(deeper.back()), std::move(*element));
  }
  std::vector<double> values;
  values.reserve(items.size());
  for (const Constant* item : items) values.push_back(item->number);
  Store store{.holds_booleans = first.kind == Constant::Kind::boolean, .access = Store::Access::constant, .name = name};
  const ir::Fact fact = fact_of_all(values);
  // Whole numbers past 32 bits have no element type at single precision, so they stay in the shader.
  if (std::ssize(values) > max_inline_constant && (fact.fits_word() || fact.in_float)) {
    std::vector<Input>& inputs = module_.reflection.inputs;
    inputs.push_back(table_input(name, values, static_cast<int>(shape.size()), module_.real()));
    store.variable = first_cell(add_input_array(static_cast<int>(inputs.size()) - 1, shape, false)).store->variable;
  } else {
    store.variable = module_.add_variable("user_" + name, Type::number, shape, ir::Storage::table);
    store.variable->data = std::move(values);
  }
  store.variable->fact = fact;
  return cell_of(lessons_.stores.emplace_back(std::move(store)));
}

Value Lowerer::outer_value(const script::Outer& outer, const std::string& name, const Node& node,
                           const std::string& help) {
  if (const auto* function = std::get_if<const Node*>(&outer))
    return {.kind = Value::Kind::function, .function = *function, .name = name};
  if (const auto* native = std::get_if<const script::NativeFunction*>(&outer))
    return {.kind = Value::Kind::function, .native = *native, .name = name};
  if (const auto* constant = std::get_if<std::shared_ptr<const Constant>>(&outer)) {
    kept_constants_.push_back(*constant);
    return constant_value(**constant, name, node.span);
  }
  const auto& unknown = std::get<script::NotConstant>(outer);
  const int line = program_.sources().locate(unknown.span).line;
  refuse(node.span,
         fmt::format("'{}' is not a constant: {}{}", name, unknown.reason,
                     line != 0 ? fmt::format(" (line {})", line) : ""),
         help);
}

Value Lowerer::named_constant(const std::string& name, const Node& node) {
  const Constants& given = module_.signature.constants;
  if (const auto found = given.find(name); found != given.end()) return constant_value(found->second, name, node.span);
  if (const auto found = bound_constants_.find(name); found != bound_constants_.end()) return found->second;
  const std::string help = fmt::format("supply it with --const {}=VALUE", name);
  if (const auto outer = program_.constant(entry_, name)) return outer_value(*outer, name, node, help);
  std::vector<std::string> names = program_.constant_names(entry_);
  for (const auto& [known, value] : given) names.push_back(known);
  for (const auto& [known, value] : bound_constants_) names.push_back(known);
  const auto near = syntax::near_miss(name, names);
  refuse(node.span, fmt::format("the constant '{}' has no value", name),
         near ? fmt::format("did you mean '{}'? If not, {}", *near, help) : help);
}

Value Lowerer::grid_value(const std::string& object, const std::string& key, const Node& node) {
  const std::size_t position = key.size() == 1 ? std::string_view("xyz").find(key) : std::string_view::npos;
  if (position == std::string_view::npos)
    refuse(node.span, fmt::format("{} has no property '{}'", object, key), "it has x, y and z");
  const int axis = static_cast<int>(position);
  const bool is_thread = object == "this.thread";
  if (is_thread) thread_axes_ = std::max(thread_axes_, axis + 1);
  if (axis >= module_.reflection.grid_rank) {
    if (module_.signature.grid_rank == 0 && entry_.output.empty()) {
      lessons_.grid_rank = std::max(lessons_.grid_rank, axis + 1);
      lessons_.is_new = true;
    }
    return scalar(ir::number(is_thread ? 0 : 1));
  }
  return scalar(
      read(is_thread ? module_.thread.at(axis) : module_.uniform({.kind = Quantity::Kind::output, .axis = axis}), {},
           node.span));
}

}  // namespace kernelc::lower
