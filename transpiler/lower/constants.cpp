// OuterScope: the value of a constant. Its arrays become tables, in the shader or, if they are long, beside it.
#include "kernelc/wording.hpp"
#include "lower/outer_scope.hpp"
#include "lower/prelude.hpp"
#include "script/queries.hpp"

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

bool is_absent(const Constant* item) {
  return item->kind == Constant::Kind::null || item->kind == Constant::Kind::undefined;
}

bool is_unusable(const Constant& item) { return item.kind == Constant::Kind::function && item.code == nullptr; }

bool is_primitive(const Constant* item) {
  return item->kind == Constant::Kind::number || item->kind == Constant::Kind::boolean ||
         item->kind == Constant::Kind::string;
}

/// Whether two have one form at their top.
bool is_alike(const Constant* a, const Constant* b) {
  if (a->kind == Constant::Kind::function) return *a == *b;
  return (is_absent(a) && is_absent(b)) ||
         (a->kind == b->kind && a->code == b->code && a->keys == b->keys && a->items.size() == b->items.size());
}

Callable code_of(const Node& source) {
  return {syntax::is_class(source) ? class_name(source) : script::function_name(source), &source};
}

}  // namespace

/// Numbers, booleans or strings, of one of those kinds, with perhaps some that are absent.
std::optional<Value> OuterScope::tabulate_scalars(const Items& items, const std::vector<int>& shape,
                                                  const std::string& name) {
  const Constant* first = *std::ranges::min_element(items, {}, is_absent);
  Store store{.starts_absent = is_absent(first), .access = Store::Access::constant, .name = name};
  store.holds[Tag::boolean] = first->kind == Constant::Kind::boolean;
  store.holds[Tag::string] = first->kind == Constant::Kind::string;
  std::vector<double> values;
  std::vector<double> absences;
  for (const Constant* item : items) {
    if (!is_absent(item) && item->kind != first->kind) return std::nullopt;
    values.push_back(item->kind == Constant::Kind::string ? memory_.inference.intern(item->text) : item->number);
    absences.push_back(item->kind == Constant::Kind::undefined ? 1 : item->kind == Constant::Kind::null ? 2 : 0);
  }
  store.variable = add_table(module_, std::move(values), shape, name);
  if (std::ranges::any_of(items, is_absent)) {
    memory_.inference.learn({Finding::tracks_absence});
    store.absences = add_table(module_, std::move(absences), shape, name + "_absences");
  }
  return cell_of(std::move(store));
}

/// Objects or functions of a few forms. Each form has whole tables, in which it repeats itself where another stands.
std::optional<Value> OuterScope::tabulate_forms(const Items& items, const std::vector<int>& shape,
                                                const std::string& name) {
  constexpr std::size_t most_forms = 16;
  Items forms;
  std::vector<double> which;
  for (const Constant* item : items) {
    const auto form = std::ranges::find_if(forms, std::bind_front(is_alike, item)) - forms.begin();
    which.push_back(static_cast<double>(form));
    if (form == std::ssize(forms)) forms.push_back(item);
    if (forms.size() > most_forms || is_primitive(item) || item->kind == Constant::Kind::array) return std::nullopt;
  }
  // A few items are quicker to choose among than to look up.
  if (items.size() <= most_forms) return std::nullopt;
  Variant variant{{cell_of({.variable = add_table(module_, std::move(which), shape, name + "_which"),
                            .access = Store::Access::constant,
                            .name = name})}};
  for (const Constant* form : forms) {
    Items own = items;
    std::ranges::replace_if(own, std::not_fn(std::bind_front(is_alike, form)), form);
    auto holder = tabulate(own, shape, name);
    if (!holder) return std::nullopt;
    variant.parts.push_back(std::move(*holder));
  }
  return variant;
}

/// `items` are the constants at every index of `shape`. If they all have one form, each of its leaves becomes a table.
std::optional<Value> OuterScope::tabulate(const Items& items, std::vector<int> shape, const std::string& name) {
  const Constant& first = *items.front();
  if (std::ranges::all_of(items, [](const Constant* item) { return is_primitive(item) || is_absent(item); }))
    return tabulate_scalars(items, shape, name);
  if (!std::ranges::all_of(items, std::bind_front(is_alike, &first))) return tabulate_forms(items, shape, name);
  if (first.kind == Constant::Kind::function) return value_of(first, name);
  const auto parts_between = [&](std::size_t begin, std::size_t end) {
    Items parts;
    for (const Constant* item : items) {
      for (std::size_t i = begin; i < end; ++i) parts.push_back(&item->items[i]);
    }
    return parts;
  };
  if (first.kind == Constant::Kind::array) {
    if (first.items.empty()) return std::nullopt;
    shape.push_back(static_cast<int>(first.items.size()));
    auto element = tabulate(parts_between(0, first.items.size()), shape, name);
    if (!element) return std::nullopt;
    if (element->is<Cell>()) element->as<Cell>()->store->species = script::typed_array_named(first.text);
    return array_of(ir::number(shape.back()), std::move(*element));
  }
  std::vector<Value> fields;
  for (std::size_t i = 0; i < first.items.size(); ++i) {
    auto field = tabulate(parts_between(i, i + 1), shape,
                          fmt::format("{}_{}", name, first.keys.empty() ? "word" : first.keys[i]));
    if (!field) return std::nullopt;
    fields.push_back(std::move(*field));
  }
  return record_of(first, std::move(fields));
}

Value OuterScope::record_of(const Constant& constant, std::vector<Value> fields) {
  if (constant.kind == Constant::Kind::bigint) return bigint_of(std::move(fields));
  Record record;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (is_unusable(constant.items[i])) {
      record.unusable[constant.keys[i]] = "it is " + constant.items[i].text;
    } else {
      record.set(constant.keys[i], std::move(fields[i]));
    }
  }
  if (constant.code != nullptr) record.class_ = code_of(*constant.code);
  return record;
}

/// What a closure has captured becomes a scope around it.
Value OuterScope::function_of(const Constant& constant) {
  if (is_unusable(constant)) return undefined();  // It is an object's field, which record_of() leaves out.
  Callable function = code_of(*constant.code);
  if (constant.items.empty()) return function;
  static const Node no_node;
  Environment& scope =
      environments_.enter(nullptr, {memory_.inference.path_through({.node = constant.code}), &no_node});
  syntax::any_node(*constant.code, [&](const Node& use) {
    const auto position = std::ranges::find(constant.keys, use.text) - constant.keys.begin();
    if (use.binding != nullptr && position < std::ssize(constant.keys) &&
        !constant.code->span.contains(use.binding->scope->span))
      scope.define(*use.binding, value_of(constant.items[position], use.text));
    return false;
  });
  function.scope = scope.site();
  return function;
}

Value OuterScope::value_of(const Constant& constant, const std::string& name) {
  switch (constant.kind) {
    case Constant::Kind::number: return scalar(ir::number(constant.number));
    case Constant::Kind::boolean: return scalar(ir::boolean(constant.number != 0));
    case Constant::Kind::string: return tagged(ir::number(memory_.inference.intern(constant.text)), Tag::string);
    case Constant::Kind::null: return memory_.null();
    case Constant::Kind::undefined: return undefined();
    default: break;
  }
  if (const auto known = values_.find(&constant); known != values_.end()) return known->second;
  if (constant.kind == Constant::Kind::function) return values_[&constant] = function_of(constant);
  const bool is_array = constant.kind == Constant::Kind::array;
  if (auto table = is_array ? tabulate({&constant}, {}, name) : std::nullopt) {
    if (const Cell* cell = innermost_cell(*table)) cell->store->indexing = constant.indexing;
    return values_[&constant] = *table;
  }
  std::vector<Value> parts(constant.items.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = value_of(constant.items[i],
                        fmt::format("{}_{}", name, constant.keys.empty() ? std::to_string(i) : constant.keys[i]));
  return values_[&constant] = is_array ? Value(Tuple{std::move(parts)}) : record_of(constant, std::move(parts));
}

}  // namespace kernelc::lower
