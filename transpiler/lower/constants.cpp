// Lowerer: constants, from `this.constants` and from around the kernel. Their arrays become tables.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernelc/wording.hpp"
#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

// No option can supply a function or a string.
constexpr const char* number_help = "make it a number or a boolean in the script, or an array or object of those";
constexpr const char* function_help = "declare it in the script as a plain function, and call that by its name";

ir::Fact fact_of_all(const std::vector<double>& values) {
  ir::Fact all;
  for (const double value : values) all = ir::join(all, ir::Fact::of(value));
  return all;
}

/// As two time stamps would.
bool merge_as_floats(double a, double b) {
  return a != b && std::abs(a) > ir::f32_whole_max && static_cast<float>(a) == static_cast<float>(b);
}

template <typename T>
std::vector<std::byte> bytes_of(const std::vector<double>& values) {
  const std::vector<T> converted(values.begin(), values.end());
  std::vector<std::byte> bytes(converted.size() * sizeof(T));
  std::memcpy(bytes.data(), converted.data(), bytes.size());
  return bytes;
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
  } else if (!fact.in_float) {
    use(Element::i53, bytes_of<double>(values));
  } else if (real == Type::f32) {
    use(Element::f32, bytes_of<float>(values));
  } else {
    use(Element::f64, bytes_of<double>(values));
  }
  return input;
}

}  // namespace

Value Lowerer::value_of_constant(const Constant& constant, const std::string& name) {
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
      value->children.push_back(value_of_constant(constant.items[i], fmt::format("{}_{}", name, part)));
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
    return array_of(ir::number(deeper.back()), std::move(*element));
  }
  std::vector<double> values;
  values.reserve(items.size());
  for (const Constant* item : items) values.push_back(item->number);
  Store store{.holds_booleans = first.kind == Constant::Kind::boolean, .access = Store::Access::constant, .name = name};
  const ir::Fact fact = fact_of_all(values);
  if (const auto merged = std::ranges::adjacent_find(values, merge_as_floats);
      merged != values.end() && !fact.is_integral() && module_.real() == Type::f32) {
    refuse(module_.span,
           fmt::format("'{}' holds fractions, so it is read as floats, which cannot tell its {} from {}", name,
                       merged[0], merged[1]),
           fmt::format("subtract an offset in the script, accept the rounding with a Float32Array, or set {}",
                       spell(Setting::double_precision)));
  }
  // Whole numbers past 2^53 have no element type at single precision, so they stay in the shader.
  if (std::ssize(values) > max_inline_constant && (fact.in_float || fact.magnitude() <= ir::f64_whole_max)) {
    std::vector<Input>& inputs = module_.reflection.inputs;
    inputs.push_back(table_input(name, values, static_cast<int>(shape.size()), module_.real()));
    store.variable = first_cell(add_input_array(static_cast<int>(inputs.size()) - 1, shape)).store->variable;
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
    return value_of_constant(**constant, name);
  }
  const auto& unknown = std::get<script::NotConstant>(outer);
  const int line = program_.sources().locate(unknown.span).line;
  refuse(node.span,
         fmt::format("'{}' is not a constant: {}{}", name, unknown.reason,
                     line != 0 ? fmt::format(" (line {})", line) : ""),
         syntax::is_callee(node) ? function_help
         : unknown.can_be_given  ? help
                                 : number_help);
}

Value Lowerer::named_constant(const std::string& name, const Node& node) {
  const Constants& given = module_.signature.constants;
  if (const auto found = given.find(name); found != given.end()) return value_of_constant(found->second, name);
  if (const auto found = bound_constants_.find(name); found != bound_constants_.end()) return found->second;
  const std::string help = "supply it with " + spell(Setting::constant, name);
  if (const auto outer = program_.constant(entry_, name, module_.signature))
    return outer_value(*outer, name, node, help);
  std::vector<std::string> names = program_.constant_names(entry_);
  for (const auto& [known, value] : given) names.push_back(known);
  for (const auto& [known, value] : bound_constants_) names.push_back(known);
  if (syntax::is_callee(node))
    refuse(node.span, fmt::format("a constant cannot be a function, as '{}' would have to be", name), function_help);
  const auto near = syntax::near_miss(name, names);
  refuse(node.span, fmt::format("the constant '{}' has no value", name),
         near ? fmt::format("did you mean '{}'? If not, {}", *near, help) : help);
}

}  // namespace kernelc::lower
