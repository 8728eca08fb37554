// Memory: finding and reading.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/walk.hpp"
#include "kernelc/wording.hpp"
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using Kind = Value::Kind;

Expr either(Expr test, Expr yes, Expr no) {
  if (yes.is_constant() && ir::same_code(yes, no)) return no;
  return ir::select(std::move(test), std::move(yes), std::move(no));
}

/// `each` of the alternative that the selector numbers, or else of the last before `end`.
template <typename Each>
Expr select_among(const Value& choice, const Each& each, std::size_t first, std::size_t end) {
  if (end - first > most_tests_in_turn) {
    const std::size_t middle = std::midpoint(first, end);
    Expr lower = select_among(choice, each, first, middle);
    return either(selects(choice.expr, first, middle), std::move(lower), select_among(choice, each, middle, end));
  }
  Expr result = each(choice.children[end - 1]);
  for (std::size_t i = end - 1; i-- > first;)
    result = either(selects(choice.expr, i, i + 1), each(choice.children[i]), std::move(result));
  return result;
}

template <typename Each>
Expr select_among(const Value& choice, const Each& each) {
  return select_among(choice, each, 0, choice.children.size());
}

Expr as_number(Expr expr) { return ir::convert(Type::number, std::move(expr)); }

Value merge_scalars(const Value& choice) {
  const bool all_boolean =
      std::ranges::all_of(choice.children, [](const Value& v) { return v.expr.type == Type::boolean; });
  return {.expr = select_among(choice, [&](const Value& v) { return all_boolean ? v.expr : as_number(v.expr); }),
          .is_boolean = select_among(choice, [](const Value& v) { return v.is_boolean; }),
          .guess = choice.children.front().guess,
          .may_be_undefined = std::ranges::any_of(choice.children, &Value::may_be_undefined)};
}

std::optional<double> table_entry(const ir::Variable& table, const std::vector<Expr>& indices) {
  double position = 0;
  for (int axis = 0; axis < table.rank(); ++axis) {
    const Expr& index = indices[axis];
    if (!index.is_constant() || index.value < 0 || index.value >= table.shape[axis]) return std::nullopt;
    position = position * table.shape[axis] + index.value;
  }
  return table.data.at(static_cast<std::size_t>(position));
}

[[noreturn]] void refuse_non_array(const Value& value, Span span) {
  if (!value.name.empty() && value.kind == Kind::scalar) {
    refuse(span, fmt::format("too many indices: {}", value.name),
           "give it an array with more axes, or use fewer indices");
  }
  refuse(span, fmt::format("this is {}, not an array", describe(value)),
         value.kind == Kind::record ? "an object's fields are fixed: name one, as in point.x" : "");
}

}  // namespace

Value Memory::fetch(Value place, Span span) {
  if (place.kind == Kind::cell) return fetch_cell(place, span);
  if (place.kind == Kind::pointer) {
    Value row = std::move(place.children.front());
    for (std::size_t i = 1; i < place.children.size(); ++i)
      row = with_index(std::move(row), fetch_cell(place.children[i], span).expr);
    return row;
  }
  if (place.kind != Kind::choice) return place;
  for (Value& child : place.children) child = fetch(std::move(child), span);
  if (std::ranges::none_of(place.children, &Value::is_aggregate)) return merge_scalars(place);
  if (std::ranges::any_of(place.children, [](const Value& v) { return !v.is_aggregate() && !v.is_undefined; })) {
    const Value& aggregate = *std::ranges::find_if(place.children, &Value::is_aggregate);
    for (const Value& child : place.children) guess_alike(child, aggregate);
    refuse(span, "this is a number on one path and an array or object on another",
           "keep the two in separate variables");
  }
  return place;
}

Value Memory::fetch_cell(const Value& cell, Span span) {
  note_use(cell);
  const Store& store = *cell.store;
  Value value = scalar(read(store.variable, cell.indices, span));
  if (store.variable->storage == ir::Storage::table) {
    if (const auto entry = table_entry(*store.variable, cell.indices)) value.expr = ir::number(*entry);
  }
  value.is_boolean = store.tags != nullptr ? read(store.tags, cell.indices, span) : ir::boolean(store.holds_booleans);
  // This round is lost, but passing the lesson on saves one for each variable that the value goes through.
  if (store.tags == nullptr && store.typed == nullptr && lessons_.mixed.contains(store.site))
    value.is_boolean = ir::any(Type::boolean);
  value.guess = store.guess;
  value.may_be_undefined =
      may_hold_undefined(store) || (!cell.indices.empty() && code_.module.signature.bounds == Bounds::nan);
  if (store.access == Store::Access::input) {
    const int rank = store.variable->rank();
    value.name = fmt::format("'{}' has {} {}", store.name, rank, rank == 1 ? "axis" : "axes");
  }
  return value;
}

Value Memory::fetch_noting_outside(Value cell, Span span) {
  for (Expr& index : cell.indices) index = settle(std::move(index), "index");
  ir::Variable* is_outside = code_.module.add_variable("isOutside", Type::boolean);
  code_.add(ir::assignment(is_outside, !is_inside(cell)));
  Value value = fetch_cell(cell, span);
  value.is_outside = is_outside;
  value.may_be_undefined = may_hold_undefined(*cell.store);
  return value;
}

bool Memory::may_hold_undefined(const Store& store) const {
  return lessons_.given_undefined.contains({store.site, store.name});
}

Value Memory::at(Value list, Expr index, Span span) {
  if (list.literal) list = materialise(std::move(list), "items");
  if (list.is_undefined) return list;
  if (guess_again(list)) return undefined();
  if (list.kind == Kind::tuple) return at_tuple(std::move(list), std::move(index), span);
  if (list.kind == Kind::choice) {
    index = settle(std::move(index), "index");
    for (Value& child : list.children) child = at(fetch(std::move(child), span), index, span);
    return list;
  }
  if (list.kind != Kind::array) refuse_non_array(list, span);
  if (index.op != Op::to_index) index = arithmetic(Op::to_index, std::move(index), span);
  // An expression is never repeated, since each function has one call.
  const Value& cell = first_cell(list);
  if (cell.kind != Kind::cell || cell.store->tags != nullptr) index = settle(std::move(index), "index");
  return with_index(std::move(list.children.front()), index);
}

Value Memory::at_tuple(Value tuple, Expr index, Span span) {
  index = arithmetic(Op::to_index, std::move(index), span);
  const auto count = static_cast<int>(tuple.children.size());
  if (const auto known = constant_value(index); known && *known >= 0 && *known < count) {
    return std::move(tuple.children[static_cast<std::size_t>(*known)]);
  }
  index = settle(std::move(index), "index");
  Value choice{.kind = Kind::choice, .indices = {index}, .children = std::move(tuple.children)};
  const Bounds bounds = code_.module.signature.bounds;
  if (count > 0 && (bounds == Bounds::clamp || bounds == Bounds::error)) {
    // Reading the position from a table gives it the same guard as any other index.
    ir::Variable* positions = code_.module.add_variable("positions", Type::number, {count}, ir::Storage::table);
    positions->data.resize(count);
    std::iota(positions->data.begin(), positions->data.end(), 0);
    positions->fact = ir::Fact::whole(0, count - 1);
    index = read(positions, ir::list(std::move(index)), span);
  }
  choice.expr = settle(std::move(index), "index");
  choice.children.push_back(undefined());
  if (bounds == Bounds::zero) choice.children.back().expr = ir::number(0);
  return choice;
}

Value Memory::field(Value object, const std::string& key, Span span) {
  if (object.is_undefined) return object;
  if (object.kind == Kind::choice) {
    for (Value& child : object.children) child = field(fetch(std::move(child), span), key, span);
    return object;
  }
  if (object.kind == Kind::record) {
    if (object.literal) object = materialise(std::move(object), "object");
    if (const Value* found = object.field(key)) return *found;
    const auto near = syntax::near_miss(key, object.keys);
    refuse(span, fmt::format("this object has no field '{}'", key),
           near ? fmt::format("did you mean '{}'?", *near)
                : "an object's fields are fixed: list them all where it is made");
  }
  if (key == "length") return scalar(length(object, span));
  if (const auto channel = std::string_view("rgba").find(key); key.size() == 1 && channel != std::string_view::npos) {
    return at(std::move(object), ir::number(static_cast<double>(channel)), span);
  }
  std::string help;
  if (object.is_list()) {
    help = syntax::near_miss(key, {"length"}) ? "did you mean 'length'?" : "use an index, as in v[0]";
  } else if (object.kind == Kind::scalar && !object.name.empty()) {
    help = "an input holds only numbers: give it one more axis in place of the fields, and use an index";
  }
  refuse(span, fmt::format("{} has no property '{}'", describe(object), key), help);
}

Expr Memory::length(const Value& list, Span span) {
  if (list.kind == Kind::array) return list.expr;
  if (list.kind == Kind::tuple) return ir::number(static_cast<double>(list.children.size()));
  if (list.is_undefined || guess_again(list)) return ir::number(ir::not_a_number);
  if (list.kind != Kind::choice) refuse_non_array(list, span);
  Value defined = list;
  std::ranges::replace_if(defined.children, &Value::is_undefined, first_defined(list));
  return select_among(defined, [&](const Value& child) { return length(fetch(child, span), span); });
}

int Memory::fixed_length(const Value& list, Span span) {
  if (list.kind == Kind::choice) {
    std::set<int> lengths;
    for (const Value& child : list.children) {
      if (!child.is_undefined) lengths.insert(fixed_length(fetch(child, span), span));
    }
    if (lengths.size() == 1) return *lengths.begin();
    refuse(span, "this array's length is known only at run time", "give every alternative the same length");
  }
  const Expr size = length(list, span);
  if (size.is_constant()) return std::isnan(size.value) ? 0 : static_cast<int>(size.value);

  ir::Module& module = code_.module;
  const Quantity quantity = size.variable->quantity;
  const Input& input = module.reflection.inputs.at(quantity.input);
  std::int64_t known = quantity.axis + 1 == input.type.rank ? input.type.last_axis : 0;
  if (module.call != nullptr) known = static_cast<std::int64_t>(value_of(quantity, *module.call));
  if (known == 0) {
    std::string outer_axes;
    for (int axis = 1; axis < input.type.rank; ++axis) outer_axes += "[]";
    refuse(span, fmt::format("'{}' is used as a whole here, so its length must be known", input.name),
           "give it a value or a length, as in " + spell(Setting::argument_shape, input.name, outer_axes + "[4]"));
  }
  if (known > max_short_axis) {
    refuse(span,
           fmt::format("'{}' has {} elements here, and at most {} can be used as a whole", input.name, known,
                       max_short_axis),
           "read its elements one at a time, with an index");
  }
  module.assume(quantity, static_cast<double>(known), static_cast<double>(known));
  return static_cast<int>(known);
}

std::vector<Value> Memory::elements(Value list, Span span) {
  if (list.literal && list.kind == Kind::tuple) return std::move(list.children);
  const int count = fixed_length(list, span);
  for_each_expr(list, [&](Expr& e) { e = settle(std::move(e), "index"); });
  std::vector<Value> items;
  items.reserve(count);
  for (int i = 0; i < count; ++i) items.push_back(fetch(at(list, ir::number(i), span), span));
  return items;
}

Expr Memory::to_number(Value value, Span span) {
  if (value.kind == Kind::scalar) return as_number(std::move(value.expr));
  if (value.kind == Kind::function || value.kind == Kind::builtin) {
    refuse(span, fmt::format("{} cannot be used as a value", describe(value)),
           "call it, or name one of its properties");
  }
  const std::string name = value.is_input() ? fmt::format(" of '{}'", first_cell(value).store->name) : "";
  refuse(span, fmt::format("this is {}, where a number is needed", describe(value)),
         fmt::format("pick one element{} with an index, as in a[i]", name));
}

Expr Memory::to_boolean(Value value, Span span) {
  if (value.kind == Kind::choice) return select_among(value, [&](const Value& v) { return to_boolean(v, span); });
  if (value.is_aggregate()) return is_present(value, span);
  if (value.kind != Kind::scalar) return ir::boolean(true);
  if (value.expr.type == Type::boolean) return std::move(value.expr);
  if (value.expr.op == Op::convert) return std::move(value.expr.args[0]);
  return arithmetic(Op::truthy, std::move(value.expr));
}

bool Memory::may_be_blank(const Value& aggregate) const {
  bool found = false;
  if (lessons_.blanks.empty()) return found;
  for_each_cell(aggregate, [&](const Value& cell, int height) {
    found = found || lessons_.blanks.contains({cell.store->site, cell.store->name, height});
  });
  return found;
}

/// A row or an object that was read from outside its array is undefined.
Expr Memory::is_present(const Value& aggregate, Span span) {
  if (may_be_blank(aggregate)) {
    refuse(span, "this may be undefined, which an element or field that holds an array or object cannot remember",
           "keep a boolean beside it, and test that");
  }
  note_tested(aggregate);
  const Value* cell = own_cell(aggregate);
  return cell == nullptr || code_.module.signature.bounds == Bounds::clamp ? ir::boolean(true) : is_inside(*cell);
}

Expr Memory::is_inside(const Value& cell) {
  Expr inside = ir::boolean(true);
  for (int axis = 0; axis < std::ssize(cell.indices); ++axis) {
    const Expr index = settle(cell.indices[axis], "index");
    inside = std::move(inside) && index >= 0 && index < scalar(code_.module.length(*cell.store->variable, axis)).expr;
  }
  return inside;
}

void Memory::note_tested(const Value& aggregate) {
  for_each_cell(aggregate, [&](const Value& cell, int /*height*/) {
    if (cell.store->access == Store::Access::writable) lessons_.learn(lessons_.tested, cell.store->site);
  });
}

bool Memory::is_tested(const Value& place) const {
  bool found = false;
  if (lessons_.tested.empty()) return found;
  for_each_cell(
      place, [&](const Value& cell, int /*height*/) { found = found || lessons_.tested.contains(cell.store->site); });
  return found;
}

Value Memory::if_present(const Value& source, Value kept, Span span) {
  if (source.kind == Kind::choice) {
    for (std::size_t i = 0; i < kept.children.size(); ++i)
      kept.children[i] = if_present(source.children[i], std::move(kept.children[i]), span);
    return kept;
  }
  // An input's row is kept as its indices, and a blank is refused where it is tested.
  if (!source.is_aggregate() || source.is_input() || may_be_blank(source)) return kept;
  Expr present = is_present(source, span);
  if (present.is(1)) return kept;
  return {.kind = Kind::choice,
          .expr = settle(ir::select(std::move(present), ir::number(0), ir::number(1)), "isOutside"),
          .children = ir::list_of<Value>(std::move(kept), undefined())};
}

std::optional<double> Memory::constant_value(const Expr& expr) const {
  if (expr.is_constant()) return expr.value;
  if (const auto known = constants_.find(expr.variable); known != constants_.end()) return known->second;
  if (ir::info(expr.op).fold == nullptr) return std::nullopt;
  const auto first = constant_value(expr.args.front());
  const auto last = first && expr.args.size() > 1 ? constant_value(expr.args.back()) : first;
  return last ? std::optional(ir::info(expr.op).fold(*first, *last)) : std::nullopt;
}

}  // namespace kernelc::lower
