// Memory: making storage, and telling which values it can hold.
#include <fmt/format.h>

#include <algorithm>

#include "ir/walk.hpp"
#include "lower/aliases.hpp"
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using Kind = Value::Kind;

void collect_scalars(Value& literal, std::vector<Value*>& scalars) {
  if (literal.kind == Kind::scalar) scalars.push_back(&literal);
  for (Value& child : literal.children) collect_scalars(child, scalars);
}

/// Drops the indices of an input's row, and makes it this round's, since a lesson's sample is an earlier round's.
void refresh_row(Value& row, ir::Module& module, Lessons& lessons) {
  if (row.kind == Kind::array) {
    row.expr = read(module.uniform(row.expr.variable->quantity));
    return refresh_row(row.children.front(), module, lessons);
  }
  row = cell_of(*std::find_if(lessons.stores.rbegin(), lessons.stores.rend(), [&](const Store& store) {
    return store.access == Store::Access::input && store.variable->index == row.store->variable->index;
  }));
}

}  // namespace

Store& Memory::add_store(const Value& like, Site site, const std::string& name, std::vector<int> shape) {
  Store store{.name = name, .site = site, .guess = like.guess};
  bool is_mixed = false;
  if (like.kind == Kind::cell) {
    store.typed = like.store->typed;
    store.holds_booleans = like.store->holds_booleans;
    is_mixed = like.store->tags != nullptr;
  } else {
    store.holds_booleans = like.is_boolean.is(1);
    is_mixed = !like.is_boolean.is_constant();
  }
  is_mixed = (is_mixed || lessons_.mixed.contains(site)) && store.typed == nullptr;
  // An array's booleans are kept as numbers, so that a read outside it can be NaN.
  const Type type = store.holds_booleans && !is_mixed && shape.empty() ? Type::boolean : Type::number;
  if (is_mixed) {
    store.tags = code_.module.add_variable(name + "_isBoolean", Type::boolean, shape);
    store.tags->is_mutable = true;
  }
  store.variable = code_.module.add_variable(name, type, std::move(shape));
  store.variable->is_mutable = true;
  return lessons_.stores.emplace_back(std::move(store));
}

Value Memory::allocate(const Value& like, Site site, const std::string& name, const std::vector<int>& shape) {
  if (like.kind == Kind::scalar || like.kind == Kind::cell) {
    double elements = 1;
    for (const int length : shape) elements *= length;
    if (elements > max_local_elements) {
      refuse(site.node->span,
             fmt::format("this array has {} elements, and a local array may have {}", elements, max_local_elements),
             "pass large data as an argument");
    }
    Store& store = add_store(like, site, name, shape);
    for (ir::Variable* variable : {store.variable, store.tags}) {
      if (variable != nullptr) code_.add(ir::assignment(variable, ir::any(variable->type)));
    }
    return cell_of(store);
  }
  if (like.kind == Kind::choice) return allocate(first_defined(like), site, name, shape);
  if (like.kind == Kind::pointer || like.is_input()) {
    Value pointer{.kind = Kind::pointer, .children = {like.kind == Kind::pointer ? like.children.front() : like}};
    const std::size_t count = like.kind == Kind::pointer ? like.children.size() - 1 : first_cell(like).indices.size();
    refresh_row(pointer.children.front(), code_.module, lessons_);
    for (std::size_t i = 0; i < count; ++i)
      pointer.children.push_back(allocate(undefined(), site, name + "_at", shape));
    return pointer;
  }
  const auto same_shape = [&](const Value& item) { return fits(like.children.front(), item); };
  if (like.kind == Kind::array ||
      (like.kind == Kind::tuple && !like.children.empty() && std::ranges::all_of(like.children, same_shape))) {
    Expr size = length(like, {});
    std::vector<int> inner = shape;
    inner.push_back(static_cast<int>(size.value));
    return array_of(std::move(size), allocate(like.children.front(), site, name, inner));
  }
  Value result{.kind = like.kind, .keys = like.keys};
  for (std::size_t i = 0; i < like.children.size(); ++i) {
    const std::string part = like.kind == Kind::record ? like.keys[i] : std::to_string(i);
    result.children.push_back(allocate(like.children[i], site, fmt::format("{}_{}", name, part), shape));
  }
  return result;
}

Value Memory::materialise(Value literal, const std::string& name) {
  const Site site = *literal.literal;
  if (is_all_literal(literal) || lessons_.copied.contains(site)) {
    Value place = allocate(literal, site, name);
    const Value& cell = first_cell(place);
    if (cell.kind != Kind::cell || cell.store->tags != nullptr || !is_all_literal(literal)) {
      overwrite(place, std::move(literal), whole_variable, site, site.node->span);
      return place;
    }
    std::vector<Value*> scalars;
    collect_scalars(literal, scalars);
    Expr items{.op = Op::array, .type = Type::number};
    for (Value* item : scalars) items.args.push_back(prepare_store(cell, std::move(*item), site.node->span));
    code_.block().back().value = std::move(items);
    code_.add(overwrite_note(cell, whole_variable, site.node->span));
    return place;
  }
  for (std::size_t i = 0; i < literal.children.size(); ++i) {
    Value& child = literal.children[i];
    const std::string part =
        fmt::format("{}_{}", name, literal.kind == Kind::record ? literal.keys[i] : std::to_string(i));
    if (child.literal) {
      child = materialise(std::move(child), part);
    } else if (child.kind == Kind::scalar) {
      Value cell = allocate(child, site, part);
      overwrite(cell, std::move(child), whole_variable, site, site.node->span);
      child = std::move(cell);
    } else {
      child = hold(std::move(child), site, part);
      child.borrowed = site;
    }
  }
  literal.literal.reset();
  return literal;
}

Value Memory::new_array(int length, const TypedArray* type, Value first, Site site) {
  Store like{.typed = type};
  Value array = allocate(array_of(ir::number(length), type != nullptr ? cell_of(like) : first), site, unnamed_array);
  const Value& cell = array.children.front();
  if (cell.store->tags != nullptr) {
    code_.add(ir::assignment(cell.store->tags, ir::make(Op::fill, Type::boolean, ir::list(first.is_boolean))));
  }
  note_if_undefined(*cell.store, first);
  Expr value = to_number(std::move(first), site.node->span);
  if (type != nullptr) value = stored_in(*type, std::move(value), code_);
  code_.add(ir::assignment(cell.store->variable, arithmetic(Op::fill, std::move(value)), site.node->span));
  code_.add(overwrite_note(cell, whole_variable, site.node->span));
  return array;
}

Value Memory::clone(const Value& value, Site site, const std::string& name) {
  if (!value.is_aggregate() || value.is_input()) return value;
  if (value.kind == Kind::choice) {
    Value choice = value;
    choice.expr = settle(std::move(choice.expr), name + "_which");
    for (Value& child : choice.children) child = clone(child, site, name);
    return choice;
  }
  Value place = allocate(value, site, name);
  overwrite(place, value, whole_variable, site, site.node->span);
  return lessons_.tested.contains(site) ? if_present(value, std::move(place), site.node->span) : place;
}

bool Memory::fits(const Value& place, const Value& value, bool copies_rows) {
  const auto is_scalar = [](const Value& v) { return v.kind == Kind::scalar || v.kind == Kind::cell; };
  const auto element_type = [](const Value& v) { return v.kind == Kind::cell ? v.store->typed : nullptr; };
  if (value.kind == Kind::choice) {
    return std::ranges::all_of(value.children,
                               [&](const Value& v) { return v.is_undefined || fits(place, v, copies_rows); });
  }
  if (is_scalar(place) || is_scalar(value))
    return is_scalar(place) && is_scalar(value) && element_type(place) == element_type(value);

  // A row of an input is told by the input, and by the length of the axis that it starts at.
  const auto row = [](const Value& v) {
    return v.kind == Kind::pointer ? &v.children.front() : v.is_input() ? &v : nullptr;
  };
  if (row(place) != nullptr) {
    return row(value) != nullptr &&
           first_cell(*row(place)).store->variable->index == first_cell(*row(value)).store->variable->index &&
           row(place)->children.front().kind == row(value)->children.front().kind &&
           (row(place)->expr.is_constant()
                ? ir::same_code(row(place)->expr, row(value)->expr)
                : row(place)->expr.variable->quantity == row(value)->expr.variable->quantity);
  }
  if (place.kind == Kind::record) {
    return value.kind == Kind::record && place.keys.size() == value.keys.size() &&
           std::ranges::all_of(place.keys, [&](const std::string& key) {
             return value.field(key) != nullptr && fits(*place.field(key), *value.field(key), copies_rows);
           });
  }
  const Value& list = row(value) != nullptr ? *row(value) : value;
  if (!place.is_list() || !list.is_list() || (list.is_input() && !copies_rows)) return false;
  if (fixed_length(place, {}) != fixed_length(list, {})) return false;
  for (std::size_t i = 0; i < std::max(place.children.size(), list.children.size()); ++i) {
    if (!fits(place.children[i % place.children.size()], list.children[i % list.children.size()], copies_rows))
      return false;
  }
  return true;
}

}  // namespace kernelc::lower
