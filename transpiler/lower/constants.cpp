// OuterScope: the value of a constant. Its arrays become tables, in the shader or, if they are long, beside it.
#include "kernelc/wording.hpp"
#include "lower/outer_scope.hpp"

namespace kernelc::lower {
namespace {

/// As two time stamps would.
bool merge_as_floats(double a, double b) {
  return a != b && std::abs(a) > ir::f32_whole_max && static_cast<float>(a) == static_cast<float>(b);
}

template <typename T>
std::vector<std::byte> bytes_of(const std::vector<double>& values) {
  const std::vector<T> converted(values.begin(), values.end());
  const auto bytes = std::as_bytes(std::span(converted));
  return {bytes.begin(), bytes.end()};
}

/// The narrowest 32- or 64-bit element that keeps a table's numbers, and its bytes.
std::pair<Element, std::vector<std::byte>> packed(const std::vector<double>& values, const ir::Fact& fact, Type real) {
  if (fact.fits_i32()) return {Element::i32, bytes_of<std::int32_t>(values)};
  if (fact.fits_u32()) return {Element::u32, bytes_of<std::uint32_t>(values)};
  if (fact.in_float && real == Type::f32) return {Element::f32, bytes_of<float>(values)};
  return {fact.in_float ? Element::f64 : Element::i53, bytes_of<double>(values)};
}

ir::Variable* add_table(ir::Module& module, std::vector<double> values, const std::vector<int>& shape,
                        const std::string& name) {
  ir::Fact fact;
  for (const double value : values) fact = ir::join(fact, ir::Fact::of(value));
  const auto merged = std::ranges::adjacent_find(values, merge_as_floats);
  if (merged != values.end() && !fact.is_integral() && module.real() == Type::f32) {
    refuse(module.span,
           fmt::format("'{}' holds fractions, so it is read as floats, which cannot tell its {} from {}", name,
                       merged[0], merged[1]),
           fmt::format("subtract an offset in the script, accept the rounding with a Float32Array, or set {}",
                       spell(Setting::double_precision)));
  }
  ir::Variable* table = nullptr;
  // Whole numbers past 2^53 have no element type at single precision, so they stay in the shader.
  if (std::ssize(values) > max_inline_constant && (fact.in_float || fact.magnitude() <= ir::f64_whole_max)) {
    Input& input = module.reflection.inputs.emplace_back(Input{.name = name, .origin = Input::Origin::table});
    input.type = {.kind = ParameterType::Kind::array, .rank = static_cast<int>(shape.size())};
    std::tie(input.type.element, input.data) = packed(values, fact, module.real());
    table = add_input_array(module, static_cast<int>(module.reflection.inputs.size()) - 1, shape);
  } else {
    table = module.add_variable("user_" + name, Type::number, shape, ir::AddressSpace::table);
    table->data = std::move(values);
  }
  table->fact = fact;
  return table;
}

/// `items` are the constants at every index of `shape`. If they all have one form, each of its leaves becomes a table.
std::optional<Value> tabulate(ir::Module& module, const std::vector<const Constant*>& items, std::vector<int> shape,
                              const std::string& name) {
  const Constant& first = *items.front();
  const auto is_alike = [&](const Constant* item) {
    return item->kind == first.kind && item->keys == first.keys && item->items.size() == first.items.size();
  };
  if (!std::ranges::all_of(items, is_alike)) return std::nullopt;
  const auto parts_between = [&](std::size_t begin, std::size_t end) {
    std::vector<const Constant*> parts;
    for (const Constant* item : items) {
      for (std::size_t i = begin; i < end; ++i) parts.push_back(&item->items[i]);
    }
    return parts;
  };
  if (first.kind == Constant::Kind::object) {
    Record record{first.keys};
    for (std::size_t i = 0; i < first.keys.size(); ++i) {
      auto field = tabulate(module, parts_between(i, i + 1), shape, fmt::format("{}_{}", name, first.keys[i]));
      if (!field) return std::nullopt;
      record.parts.push_back(std::move(*field));
    }
    return record;
  }
  if (first.kind == Constant::Kind::array) {
    if (first.items.empty()) return std::nullopt;
    shape.push_back(static_cast<int>(first.items.size()));
    auto element = tabulate(module, parts_between(0, first.items.size()), shape, name);
    return element ? std::optional(array_of(ir::number(shape.back()), std::move(*element))) : std::nullopt;
  }
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), &Constant::number);
  return cell_of({.variable = add_table(module, std::move(values), shape, name),
                  .holds_booleans = first.kind == Constant::Kind::boolean,
                  .access = Store::Access::constant,
                  .name = name});
}

}  // namespace

Value OuterScope::value_of(const Constant& constant, const std::string& name) {
  if (constant.kind == Constant::Kind::number) return scalar(ir::number(constant.number));
  if (constant.kind == Constant::Kind::boolean) return scalar(ir::boolean(constant.number != 0));
  if (const auto known = values_.find(&constant); known != values_.end()) return known->second;
  const bool is_array = constant.kind == Constant::Kind::array;
  if (auto table = is_array ? tabulate(module_, {&constant}, {}, name) : std::nullopt) {
    if (const Cell* cell = innermost_cell(*table)) cell->store->indexing = constant.indexing;
    return values_[&constant] = *table;
  }
  std::vector<Value> parts(constant.items.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = value_of(constant.items[i], fmt::format("{}_{}", name, is_array ? std::to_string(i) : constant.keys[i]));
  return values_[&constant] = is_array ? Value(Tuple{std::move(parts)}) : Record{constant.keys, std::move(parts)};
}

}  // namespace kernelc::lower
