// Memory: finding and reading.
#include <numeric>

#include "kernelc/wording.hpp"
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

/// Whether a choice's selector numbers one of the parts from `first` up to `end`.
Expr selects(const Expr& selector, std::size_t first, std::size_t end) {
  if (end == first + 1) return ir::equal(selector, static_cast<double>(first));
  return selector >= static_cast<double>(first) && selector < static_cast<double>(end);
}

Expr either(Expr test, Expr yes, Expr no) {
  if (yes.is_constant() && ir::same_code(yes, no)) return no;
  return ir::select(std::move(test), std::move(yes), std::move(no));
}

/// `each` of the chosen part, if that is among those from `first` up to `end`; by default, all of them.
Expr select_among(const Choice& choice, const std::function<Expr(const Value&)>& each, std::size_t first = 0,
                  std::size_t end = SIZE_MAX) {
  end = std::min(end, choice.parts.size());
  if (end - first > most_tests_in_turn) {
    const std::size_t middle = std::midpoint(first, end);
    Expr lower = select_among(choice, each, first, middle);
    return either(selects(choice.selector, first, middle), std::move(lower), select_among(choice, each, middle, end));
  }
  Expr result = each(choice.parts[end - 1]);
  for (std::size_t i = end - 1; i-- > first;)
    result = either(selects(choice.selector, i, i + 1), each(choice.parts[i]), std::move(result));
  return result;
}

Scalar merge_scalars(const Choice& choice, Span span) {
  Scalar merged{.guess = as_scalar(choice.parts.front(), span).guess};
  bool all_boolean = true;
  for (const Value& part : choice.parts) {
    all_boolean = as_scalar(part, span).expr.type == Type::boolean && all_boolean;
    merged.may_be_undefined = merged.may_be_undefined || part.as<Scalar>()->may_be_undefined;
  }
  merged.expr =
      select_among(choice, [&](const Value& v) { return all_boolean ? v.as<Scalar>()->expr : to_number(v, span); });
  merged.is_boolean = select_among(choice, [](const Value& v) { return v.as<Scalar>()->is_boolean; });
  return merged;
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

Value with_index(Value element, const Expr& index) {
  for_each_cell(element, [&](Cell& cell, int /*height*/) { cell.indices.push_back(index); });
  return element;
}

bool is_from_input(const Value& value) { return value.is<Scalar>() && value.as<Scalar>()->input >= 0; }

[[noreturn]] void refuse_non_array(const ir::Module& module, const Value& value, Span span) {
  if (!is_from_input(value)) {
    refuse(span, fmt::format("this is {}, not an array", describe(value)),
           value.is<Record>() ? "an object's fields are fixed: name one, as in point.x" : "");
  }
  const Input& input = module.reflection.inputs.at(value.as<Scalar>()->input);
  const int rank = input.type.rank;
  const std::string cause = input.type.kind == ParameterType::Kind::scalar
                                ? "is a number, not an array"
                                : fmt::format("has {} {}", rank, rank == 1 ? "axis" : "axes");
  refuse(span, fmt::format("too many indices: '{}' {}", input.name, cause),
         "give it an array with more axes, or use fewer indices");
}

}  // namespace

Value Memory::fetch(Value place, Span span) {
  if (const auto* cell = place.as<Cell>()) return fetch_cell(*cell, span);
  if (place.is<RowPointer>()) {
    Value row = row_of(place);
    for (const Value& index : place.parts()) row = with_index(std::move(row), fetch_cell(*index.as<Cell>(), span).expr);
    return row;
  }
  auto* choice = place.as<Choice>();
  if (choice == nullptr) return place;
  for (Value& part : choice->parts) part = fetch(std::move(part), span);
  const auto aggregate = std::ranges::find_if(choice->parts, &Value::is_aggregate);
  if (aggregate == choice->parts.end()) return merge_scalars(*choice, span);
  if (std::ranges::all_of(choice->parts, [](const Value& v) { return v.is_aggregate() || v.is_undefined(); }))
    return place;
  for (const Value& part : choice->parts) inference.guess_alike(part, *aggregate);
  refuse(span, "this is a number on one path and an array or object on another", "keep the two in separate variables");
}

Scalar Memory::fetch_cell(const Cell& cell, Span span) {
  borrows.use(cell);
  const Store& store = *cell.store;
  Scalar value = scalar(read(store.variable, cell.indices, span));
  if (store.variable->space == ir::AddressSpace::table) {
    if (const auto entry = table_entry(*store.variable, cell.indices)) value.expr = ir::number(*entry);
  }
  value.is_boolean = !store.is_mixed                        ? ir::boolean(store.holds_booleans)
                     : store.access == Store::Access::input ? read(store.tags)
                                                            : read(store.tags, cell.indices, span);
  // The store has just turned out to be mixed. Passing that on saves a round for each variable that the value reaches.
  if (!store.is_mixed && store.typed == nullptr && inference.holds({Finding::mixed, store.site}))
    value.is_boolean = ir::any(Type::boolean);
  value.guess = store.guess;
  value.may_be_undefined =
      may_hold_undefined(store) || (!cell.indices.empty() && module.signature.bounds == Bounds::nan);
  if (store.access == Store::Access::input) value.input = store.variable->index;
  return value;
}

const Value& Memory::row_of(const Value& value) const {
  if (!value.is<RowPointer>()) return value;
  const Value* row = &input_arrays.at(value.as<RowPointer>()->input);
  for (std::size_t axis = 0; axis < value.parts().size(); ++axis) row = &row->parts().front();
  return *row;
}

Value Memory::at(Value list, Expr index, Span span) {
  if (list.literal) list = materialise(std::move(list), "items");
  if (list.is_undefined()) return list;
  if (inference.guess_array(list)) return undefined();
  if (auto* tuple = list.as<Tuple>()) return at_tuple(std::move(tuple->parts), std::move(index), span);
  if (list.is<Choice>()) {
    index = settle(std::move(index), "index");
    for (Value& part : list.parts()) part = at(fetch(std::move(part), span), index, span);
    return list;
  }
  if (!list.is<Array>()) refuse_non_array(module, list, span);
  if (index.op != Op::to_index) index = arithmetic(Op::to_index, std::move(index), span);
  // An index that serves several variables gets a name: repeating it could give a function two calls.
  const Cell* cell = innermost_cell(list);
  if (cell == nullptr || cell->store->is_mixed) index = settle(std::move(index), "index");
  return with_index(std::move(list.parts().front()), index);
}

Value Memory::at_tuple(std::vector<Value> items, Expr index, Span span) {
  index = arithmetic(Op::to_index, std::move(index), span);
  const auto count = static_cast<int>(items.size());
  if (const auto known = constant_value(index); known && *known >= 0 && *known < count)
    return std::move(items[static_cast<std::size_t>(*known)]);
  index = settle(std::move(index), "index");
  Expr selector = index;
  const Bounds bounds = module.signature.bounds;
  if (count > 0 && (bounds == Bounds::clamp || bounds == Bounds::error)) {
    // Reading the position from a table gives it the same guard as any other index.
    ir::Variable* positions = module.add_variable("positions", Type::number, {count}, ir::AddressSpace::table);
    positions->data.resize(count);
    std::iota(positions->data.begin(), positions->data.end(), 0);
    positions->fact = ir::Fact::whole(0, count - 1);
    selector = settle(read(positions, ir::list(index), span), "index");
  }
  Scalar outside = undefined();
  if (bounds == Bounds::zero) outside.expr = ir::number(0);
  items.emplace_back(std::move(outside));
  return Choice{std::move(selector), std::move(items), std::move(index)};
}

Value Memory::field(Value object, const std::string& key, Span span) {
  if (object.is_undefined()) return object;
  if (object.is<Choice>()) {
    for (Value& part : object.parts()) part = field(fetch(std::move(part), span), key, span);
    return object;
  }
  if (object.is<Record>()) {
    if (object.literal) object = materialise(std::move(object), "object");
    if (const Value* found = object.as<Record>()->field(key)) return *found;
    const auto near = syntax::near_miss(key, object.as<Record>()->keys);
    refuse(span, fmt::format("this object has no field '{}'", key),
           near ? fmt::format("did you mean '{}'?", *near)
                : "an object's fields are fixed: list them all where it is made");
  }
  if (key == "length") return scalar(length(object, span));
  if (const auto channel = std::string_view("rgba").find(key); key.size() == 1 && channel != std::string_view::npos)
    return at(std::move(object), ir::number(static_cast<double>(channel)), span);
  std::string help;
  if (object.is<Array, Tuple>()) {
    help = syntax::near_miss(key, {"length"}) ? "did you mean 'length'?" : "use an index, as in v[0]";
  } else if (is_from_input(object)) {
    help = "an input holds only numbers: give it one more axis in place of the fields, and use an index";
  }
  refuse(span, fmt::format("{} has no property '{}'", describe(object), key), help);
}

Expr Memory::length(const Value& list, Span span) {
  if (const auto* array = list.as<Array>()) return array->length;
  if (list.is<Tuple>()) return ir::number(static_cast<double>(list.parts().size()));
  if (list.is_undefined() || inference.guess_array(list)) return ir::number(ir::not_a_number);
  if (!list.is<Choice>()) refuse_non_array(module, list, span);
  const Value& defined = first_defined(list);
  return select_among(*list.as<Choice>(),
                      [&](const Value& v) { return length(fetch(v.is_undefined() ? defined : v, span), span); });
}

int Memory::fixed_length(const Value& list, Span span) {
  if (list.is<Choice>()) {
    std::set<int> lengths;
    for (const Value& part : list.parts()) {
      if (!part.is_undefined()) lengths.insert(fixed_length(fetch(part, span), span));
    }
    if (lengths.size() == 1) return *lengths.begin();
    refuse(span, "this array's length is known only at run time", "give every alternative the same length");
  }
  const Expr size = length(list, span);
  if (size.is_constant()) return std::isnan(size.value) ? 0 : static_cast<int>(size.value);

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
  if (list.literal && list.is<Tuple>()) return std::move(list.as<Tuple>()->parts);
  std::vector<Value> items(fixed_length(list, span));
  settle_all(list, "index");
  for (int i = 0; i < std::ssize(items); ++i) items[i] = fetch(at(list, ir::number(i), span), span);
  return items;
}

Expr Memory::to_boolean(Value value, Span span) {
  if (const auto* choice = value.as<Choice>())
    return select_among(*choice, [&](const Value& v) { return to_boolean(v, span); });
  if (value.is_aggregate()) return is_present(value, span);
  if (!value.is<Scalar>()) return ir::boolean(true);
  Expr& expr = value.as<Scalar>()->expr;
  if (expr.type == Type::boolean) return std::move(expr);
  return expr.op == Op::convert ? std::move(expr.args[0]) : arithmetic(Op::truthy, std::move(expr));
}

void Memory::for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit) {
  if (!value.is<Choice>()) return emit(value);
  const Expr selector = settle(value.as<Choice>()->selector, "which");
  const std::function<void(std::size_t, std::size_t)> among = [&](std::size_t first, std::size_t end) {
    if (end == first + 1) return for_each_alternative(value.parts()[first], emit);
    const std::size_t middle = end - first > most_tests_in_turn ? std::midpoint(first, end) : first + 1;
    code.when(
        selects(selector, first, middle), [&] { among(first, middle); }, [&] { among(middle, end); });
  };
  among(0, value.parts().size());
}

std::optional<double> Memory::constant_value(const Expr& expr) const {
  if (expr.is_constant()) return expr.value;
  if (const auto known = constants_.find(expr.variable); known != constants_.end()) return known->second;
  if (ir::info(expr.op).fold == nullptr) return std::nullopt;
  const auto first = constant_value(expr.args.front());
  const auto last = first && expr.args.size() > 1 ? constant_value(expr.args.back()) : first;
  return last ? std::optional(ir::info(expr.op).fold(*first, *last)) : std::nullopt;
}

void Memory::note_if_constant(const ir::Variable* variable, const Expr& value) {
  if (const auto known = constant_value(value)) constants_[variable] = *known;
}

}  // namespace kernelc::lower
