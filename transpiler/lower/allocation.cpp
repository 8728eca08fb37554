// Memory: making storage, and telling which values it can hold.
#include <numeric>

#include "lower/aliases.hpp"
#include "lower/memory.hpp"
#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

std::string name_of_part(const std::string& name, const Value& whole, std::size_t part) {
  return fmt::format("{}_{}", name, whole.is<Record>() ? whole.as<Record>()->keys[part] : std::to_string(part));
}

}  // namespace

Cell Memory::add_cell(const Value& like, Site site, const std::string& name, std::vector<int> shape) {
  Store store{.name = name, .site = site};
  if (const auto* cell = like.as<Cell>()) {
    store.typed = cell->store->typed;
    store.holds_booleans = cell->store->holds_booleans;
    store.is_mixed = cell->store->is_mixed;
  } else {
    const Scalar& value = as_scalar(like, site.node->span);
    store.guess = value.guess;
    store.holds_booleans = value.is_boolean.is(1);
    store.is_mixed = !value.is_boolean.is_constant();
  }
  store.is_mixed = store.typed == nullptr && (store.is_mixed || inference.holds({Finding::mixed, site}));
  // An array's booleans are kept as numbers, so that a read outside it can be NaN.
  const bool is_flag =
      store.holds_booleans && !store.is_mixed && shape.empty() && !inference.holds({Finding::holds_nan, site});
  if (store.is_mixed) {
    store.tags = module.add_mutable(name + "_isBoolean", Type::boolean);
    store.tags->shape = shape;
  }
  store.variable = module.add_mutable(name, is_flag ? Type::boolean : Type::number);
  store.variable->shape = std::move(shape);
  return cell_of(std::move(store));
}

Value Memory::allocate(const Value& like, Site site, const std::string& name, const std::vector<int>& shape) {
  if (like.is<Choice>()) return allocate(first_defined(like), site, name, shape);
  if (like.is<RowPointer>() || like.is_input()) {
    const Quantity axis = row_of(like).as<Array>()->length.variable->quantity;
    RowPointer pointer{axis.input};
    for (int i = 0; i < axis.axis; ++i) pointer.parts.push_back(allocate(undefined(), site, name + "_at", shape));
    return pointer;
  }
  if (!like.is_aggregate()) {
    const double elements = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies{});
    if (elements > max_local_elements) {
      refuse(site.node->span,
             fmt::format("this array has {} elements, and a local array may have {}", elements, max_local_elements),
             "pass large data as an argument");
    }
    Cell cell = add_cell(like, site, name, shape);
    for (ir::Variable* variable : {cell.store->variable, cell.store->tags}) {
      if (variable != nullptr) code.add(ir::assignment(variable, ir::any(variable->type)));
    }
    return cell;
  }
  const std::span<const Value> parts = like.parts();
  const auto is_like_first = [&](const Value& part) { return fits(parts.front(), part); };
  if (like.is<Array>() || (like.is<Tuple>() && !parts.empty() && std::ranges::all_of(parts, is_like_first))) {
    std::vector<int> inner = shape;
    inner.push_back(*local_length(like));
    return array_of(ir::number(inner.back()), allocate(parts.front(), site, name, inner));
  }
  std::vector<Value> places(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    places[i] = allocate(parts[i], site, name_of_part(name, like, i), shape);
  if (like.is<Tuple>()) return Tuple{std::move(places)};
  return Record{like.as<Record>()->keys, std::move(places)};
}

/// allocate() follows only the first alternative of a choice, so the others may not fit.
Value Memory::allocate_for(const Value& value, Site site, const std::string& name) {
  Value place = allocate(value, site, name);
  if (fits(place, value, true)) return place;
  refuse(site.node->span, "this must be copied, and a part of it has another shape on each path",
         "use one shape on every path");
}

Value Memory::materialise(Value literal, const std::string& name) {
  const Site site = *literal.literal;
  if (literal.is_all_literal() || inference.holds({Finding::copied, site})) {
    Value place = allocate_for(literal, site, name);
    const Cell* cell = innermost_cell(place);
    if (cell == nullptr || cell->store->is_mixed || !literal.is_all_literal()) {
      overwrite(place, std::move(literal), whole_variable, site);
      return place;
    }
    // A plain array gets all its numbers in the statement that allocate() has just added.
    Expr items{.op = Op::array, .type = Type::number};
    for_each_leaf(literal,
                  [&](Value& v) { items.args.push_back(prepare_store(*cell, std::move(v), site.node->span)); });
    code.block().back().value = std::move(items);
    code.add(overwrite_note(*cell, whole_variable, site.node->span));
    return place;
  }
  for (std::size_t i = 0; i < literal.parts().size(); ++i) {
    Value& part = literal.parts()[i];
    const std::string part_name = name_of_part(name, literal, i);
    if (part.literal) {
      part = materialise(std::move(part), part_name);
    } else if (part.is<Scalar>()) {
      Value first = std::exchange(part, allocate(part, site, part_name));
      overwrite(part, std::move(first), whole_variable, site);
    } else {
      part = hold(std::move(part), site, part_name);
      part.borrowed = site;
    }
  }
  literal.literal.reset();
  return literal;
}

Value Memory::new_array(int length, const TypedArray* type, const Scalar& first, Site site) {
  const Value like = type != nullptr ? Value(cell_of({.typed = type})) : first;
  Value array = allocate(array_of(ir::number(length), like), site, "elements");
  const Cell& cell = *innermost_cell(array);
  cell.store->is_unnamed = true;
  if (cell.store->is_mixed)
    code.add(ir::assignment(cell.store->tags, ir::make(Op::fill, Type::boolean, ir::list(first.is_boolean))));
  note_if_undefined(*cell.store, first);
  Expr value = to_number(first, site.node->span);
  if (type != nullptr) value = to_element(*type, std::move(value), code);
  code.add(ir::assignment(cell.store->variable, arithmetic(Op::fill, std::move(value)), site.node->span));
  code.add(overwrite_note(cell, whole_variable, site.node->span));
  return array;
}

Value Memory::clone(const Value& value, Site site, const std::string& name) {
  if (!value.is_aggregate() || value.is_input()) return value;
  if (value.is<Choice>()) {
    Value choice = value;
    choice.as<Choice>()->selector = settle(value.as<Choice>()->selector, name + "_which");
    for (Value& part : choice.parts()) part = clone(part, site, name);
    return choice;
  }
  Value place = allocate_for(value, site, name);
  overwrite(place, value, whole_variable, site);
  return inference.holds({Finding::tested, site}) ? if_present(value, std::move(place), site.node->span) : place;
}

bool Memory::fits(const Value& place, const Value& value, bool copies_rows) {
  if (value.is<Choice>()) {
    return std::ranges::all_of(value.parts(),
                               [&](const Value& v) { return v.is_undefined() || fits(place, v, copies_rows); });
  }
  const auto typed = [](const Value& v) { return v.is<Cell>() ? v.as<Cell>()->store->typed : nullptr; };
  if (place.is<Scalar, Cell>()) return value.is<Scalar, Cell>() && typed(place) == typed(value);
  if (const auto* record = place.as<Record>()) {
    const auto* given = value.as<Record>();
    return given != nullptr && record->keys.size() == given->keys.size() &&
           std::ranges::all_of(record->keys, [&](const std::string& key) {
             return given->field(key) != nullptr && fits(*record->field(key), *given->field(key), copies_rows);
           });
  }
  const Value& to = row_of(place);
  const Value& from = row_of(value);
  // The length of an input's row is a uniform, which tells both the input and the axis.
  if (to.is_input()) return from.is_input() && to.as<Array>()->length.variable == from.as<Array>()->length.variable;
  if (!to.is<Array, Tuple>() || !from.is<Array, Tuple>() || (from.is_input() && !copies_rows)) return false;
  if (fixed_length(to, {}) != fixed_length(from, {})) return false;
  // An Array has one part for all its elements.
  for (std::size_t i = 0; i < std::max(to.parts().size(), from.parts().size()); ++i) {
    if (!fits(to.parts()[i % to.parts().size()], from.parts()[i % from.parts().size()], copies_rows)) return false;
  }
  return true;
}

}  // namespace kernelc::lower
