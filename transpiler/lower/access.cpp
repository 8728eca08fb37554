// Memory: finding and reading.
#include <numeric>

#include "kernelc/wording.hpp"
#include "lower/memory.hpp"
#include "lower/views.hpp"
#include "syntax/classes.hpp"

namespace kernelc::lower {
namespace {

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

/// A class may declare a field and give it no value.
bool declares(const Record& record, const std::string& key) {
  return record.class_ && syntax::find_member(*record.class_->source, key, syntax::Role::field) != nullptr;
}

/// A file reader's message may end with its own help.
[[noreturn]] void refuse_for_reason(Span span, const std::string& fault, const std::string& reason, std::string help) {
  constexpr std::string_view label = "\nhelp: ";
  const std::size_t end = reason.find(label);
  if (end != std::string::npos) help = reason.substr(end + label.size());
  refuse(span, fmt::format("{}: {}", fault, reason.substr(0, end)), std::move(help));
}

[[noreturn]] void refuse_non_array(const ir::Module& module, const Value& value, Span span) {
  if (const auto* record = value.as<Record>(); record != nullptr && record->table >= 0) {
    const Input& table = module.reflection.inputs.at(record->table);
    const std::string fault = fmt::format("'{}' can be read only by name", table.name);
    if (table.type.strings.empty()) refuse(span, fault, list_columns(table));
    refuse_for_reason(span, fault, table.type.strings.front(), list_columns(table));
  }
  if (!is_from_input(value)) {
    refuse(span, fmt::format("this is {}, not an array", describe(value)),
           value.is<Record>() ? "name one of its fields, as in point.x" : "");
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

void refuse_unusable_field(const std::string& key, const std::string& reason, Span span) {
  refuse_for_reason(span, fmt::format("a kernel cannot read the field '{}'", key), reason,
                    "pass what the kernel needs of it as numbers");
}

Value Memory::fetch(Value place, Span span) {
  if (const auto* cell = place.as<Cell>()) return fetch_cell(*cell, span);
  if (place.is<RowPointer>()) {
    Value row = row_of(place);
    for (const Value& index : place.parts()) row = with_index(std::move(row), fetch_cell(*index.as<Cell>(), span).expr);
    return row;
  }
  if (place.is<Variant>()) {
    const Cell& selector = *place.parts().front().as<Cell>();
    Value chosen = chosen_holder(fetch_cell(selector, span).expr, place.parts().subspan(1), span);
    if (selector.indices.empty() || module.signature.bounds == Bounds::clamp) return chosen;
    return Choice{ir::select(is_inside(selector), ir::number(0), ir::number(1)),
                  ir::list_of<Value>(std::move(chosen), undefined())};
  }
  auto* choice = place.as<Choice>();
  if (choice == nullptr) return place;
  for (Value& part : choice->parts) part = fetch(std::move(part), span);
  const auto reference = std::ranges::find_if(choice->parts, &Value::is_reference);
  if (reference == choice->parts.end()) return merge_scalars(*choice, span);
  const auto may_stand_beside = [](const Value& v) {
    return v.is_reference() || v.is_absent() || category_of(v) == Category::string;
  };
  if (std::ranges::all_of(choice->parts, may_stand_beside)) return place;
  for (const Value& part : choice->parts) inference.guess_alike(part, *reference);
  refuse(span, "this is a number on one path and an array or object on another", "keep the two in separate variables");
}

Scalar Memory::fetch_cell(const Cell& given, Span span) {
  borrows.use(given);
  const Store& store = *given.store;
  Cell cell = given;
  // The tags repeat the indices, and a function may have only one call.
  for (Expr& index : cell.indices) {
    const bool is_repeated = store.is_packed || tracks_absence();
    if (is_repeated && ir::any_node(index, [](const Expr& e) { return e.op == Op::call; }))
      index = settle(std::move(index), "index");
  }
  Scalar value = scalar(store.is_packed ? read_packed(cell, span) : read(store.variable, cell.indices, span));
  if (store.variable->space == ir::AddressSpace::table) {
    if (const auto entry = table_entry(*store.variable, cell.indices)) value.expr = ir::number(*entry);
  }
  if (store.string_table != nullptr)
    value.expr = read(store.string_table, ir::list(arithmetic(Op::to_index, std::move(value.expr))), span);
  for (const Tag tag : all_tags) value.tags[tag] = tag_in(cell, tag, span);
  if (store.absences != nullptr)
    value.expr = ir::select(value.tags[Tag::undefined], undefined().expr, std::move(value.expr));
  value.is_absent = value.tags[Tag::null].is(1) || value.tags[Tag::undefined].is(1);
  value.guess = store.guess;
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
  list = require_present(std::move(list), "an element", false, span);
  if (list.is_absent()) return undefined();
  if (inference.guess_array(list)) return undefined();
  if (const auto* grown = list.as<List>()) return at_list(*grown, std::move(index), span);
  if (const auto* view = list.as<View>()) return at_view(*view, std::move(index), span);
  if (auto* tuple = list.as<Tuple>()) return at_tuple(std::move(tuple->parts), std::move(index), span);
  if (list.is<Choice>()) {
    index = settle(std::move(index), "index");
    return element_of_chosen(
        std::move(list), [&](Value part) { return at(std::move(part), index, span); }, span);
  }
  if (!list.is<Array>()) refuse_non_array(module, list, span);
  if (auto cell = cell_by_number(list, index, span)) return *cell;
  if (index.op != Op::to_index) index = arithmetic(Op::to_index, std::move(index), span);
  // An index that serves several variables gets a name: repeating it could give a function two calls.
  const Cell* cell = innermost_cell(list);
  if (cell == nullptr || cell->store->is_mixed()) index = settle(std::move(index), "index");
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
  if (bounds == Bounds::zero) {
    outside.expr = ir::number(0);
    outside.tags[Tag::undefined] = ir::boolean(count > 0 && !items.front().is<Scalar, Cell>());
  }
  items.emplace_back(std::move(outside));
  return Choice{std::move(selector), std::move(items), std::move(index)};
}

Value Memory::field(Value object, const std::string& key, Span span, Missing missing) {
  object = require_present(std::move(object), fmt::format("'{}'", key), false, span);
  if (object.is_absent()) return undefined();
  if (object.is<Choice>()) {
    for (Value& part : object.parts()) part = fetch(std::move(part), span);
    const auto has_key = [&](const Value& v) { return v.is<Record>() && v.as<Record>()->field(key) != nullptr; };
    if (missing == Missing::refuse && any_option(object, has_key)) missing = Missing::is_undefined;
    for (Value& part : object.parts()) part = field(std::move(part), key, span, missing);
    return object;
  }
  if (object.is<Record>()) {
    if (object.literal) object = materialise(std::move(object), "object");
    const Record& record = *object.as<Record>();
    if (const Value* found = record.field(key)) return *found;
    if (record.unusable.contains(key)) refuse_unusable_field(key, record.unusable.at(key), span);
    if (record.guess >= 0) {
      inference.guess_field(record.guess, 0, key, first_field);
      return undefined();
    }
    const bool comes_later = record.is_unfinished && inference.holds({Finding::constructed, *object.origin, 0, key});
    if (object.origin && (missing == Missing::add || comes_later)) {
      inference.add_key(*object.origin, key);
      return undefined();
    }
    if (missing == Missing::add) refuse(span, "this object is read-only", "copy it first, as in { ...object }");
    if (missing == Missing::is_undefined && record.table >= 0)
      warn_of_near_miss(module.reflection.inputs.at(record.table), key, span);
    if (missing == Missing::is_undefined || declares(record, key)) return undefined();
    if (record.table >= 0) refuse_missing_column(module.reflection.inputs.at(record.table), key, span);
    const auto near = syntax::near_miss(key, record.keys);
    refuse(span, fmt::format("this object has no field '{}'", key),
           near ? fmt::format("did you mean '{}'?", *near)
                : fmt::format("give it one; or, where it may be missing, write .{} ?? fallback", key));
  }
  if (auto cell = cell_by_name(object, key, span, missing)) return *cell;
  require_no_column(object, key, span);
  if (key == "length") return scalar(length(object, span));
  if (const std::size_t channel = channel_of(key); channel != std::string_view::npos)
    return at(std::move(object), ir::number(static_cast<double>(channel)), span);
  if (const int guess = guess_behind(object);
      guess >= 0 && !Inference::is_flat_read(guess) && !syntax::near_miss(key, {"length"})) {
    const int axes = object.is_input() ? static_cast<int>(innermost_cell(object)->indices.size())
                                       : module.reflection.inputs.at(guess).type.rank;
    inference.guess_field(guess, axes, key, first_field);
    return undefined();
  }
  // An empty array does not tell what its elements would be.
  if (is_from_input(object) && module.reflection.inputs.at(object.as<Scalar>()->input).type.rank > 0 &&
      assumed_value(length(input_arrays.at(object.as<Scalar>()->input), span), 0))
    return undefined();
  std::string help;
  if (category_of(object) == Category::array) {
    help = syntax::near_miss(key, {"length"}) ? "did you mean 'length'?"
           : object.is_input() ? "use an index, as in v[0]; columns have names only in an argument with a header"
                               : "use an index, as in v[0]";
  } else if (is_from_input(object)) {
    help = "give the kernel an array of objects for it, or use an index";
  }
  refuse(span, fmt::format("{} has no property '{}'", describe(object), key), help);
}

Expr Memory::length(const Value& list, Span span) {
  if (const auto* array = list.as<Array>()) return array->length;
  if (list.is<Tuple>()) return ir::number(static_cast<double>(list.parts().size()));
  if (const auto* grown = list.as<List>()) return fetch_cell(*grown->count().as<Cell>(), span).expr;
  if (const auto* view = list.as<View>()) {
    if (view->array->length) return *view->array->length;
    const Expr count = code.var("count", ir::number(0));
    for_each_element(list, span, [&](const Value&, const Expr&) { code.set(count, count + 1); });
    return settle(count, "length");
  }
  if (list.is_absent() || inference.guess_array(list)) return ir::number(ir::not_a_number);
  if (!list.is<Choice>()) refuse_non_array(module, list, span);
  const Value& defined = first_defined(list);
  return select_among(list, [&](const Value& v) { return length(fetch(v.is_absent() ? defined : v, span), span); });
}

int Memory::fixed_length(const Value& list, Span span) {
  if (list.is<Choice>()) {
    std::set<int> lengths;
    for (const Value& part : list.parts()) {
      if (!part.is_absent()) lengths.insert(fixed_length(fetch(part, span), span));
    }
    if (lengths.size() == 1) return *lengths.begin();
    refuse(span, "this array's length is known only at run time", "give every alternative the same length");
  }
  if (list.is<List>()) return counted_length(list, span);
  const Expr size = length(list, span);
  if (size.is_constant()) return std::isnan(size.value) ? 0 : static_cast<int>(size.value);
  if (const auto known = assumed_value(size, max_components)) return static_cast<int>(*known);
  if (!size.is_scalar_load() || size.variable->space != ir::AddressSpace::uniform) {
    refuse(span,
           fmt::format("this array is used as a whole, so its length must be known before the run, and at most {}",
                       max_components),
           "list the elements that you want, as in Array.from({ length: 3 }, (_, i) => values[i]); to join two arrays, "
           "use concat");
  }
  const Input& input = module.reflection.inputs.at(size.variable->quantity.input);
  if (module.call == nullptr) {
    std::string outer_axes;
    for (int axis = 1; axis < input.type.rank; ++axis) outer_axes += "[]";
    refuse(span, fmt::format("'{}' is used as a whole here, so its length must be known", input.name),
           "give it a value or a length, as in " + spell(Setting::argument_shape, input.name, outer_axes + "[4]"));
  }
  refuse(span,
         fmt::format("'{}' has {} elements here, and at most {} can be used as a whole", input.name,
                     value_of(size.variable->quantity, *module.call), max_components),
         "read its elements one at a time, with an index");
}

std::vector<Value> Memory::elements(Value list, Span span) {
  if (list.literal && list.is<Tuple>()) return std::move(list.as<Tuple>()->parts);
  list = require_present(std::move(list), "the elements", false, span);
  if (const auto* view = list.as<View>(); view != nullptr && view->array->length) {
    fixed_length(list, span);
    require_elements(*view);
  }
  std::vector<Value> items(fixed_length(list, span));
  settle_all(list, "index");
  for (int i = 0; i < std::ssize(items); ++i) items[i] = fetch(item(list, ir::number(i), span), span);
  return items;
}

Expr Memory::to_boolean(Value value, Span span) {
  if (value.is<Choice>())
    return (tracks_absence() ? test_among : select_among)(value, [&](const Value& v) { return to_boolean(v, span); });
  if (category_of(value) == Category::bigint) {
    Expr has_bit = ir::boolean(false);
    for (const Value& word : value.parts()) has_bit = std::move(has_bit) || to_boolean(fetch(word, span), span);
    return has_bit;
  }
  if (value.is<Text>()) as_scalar(value, span);
  if (value.is_aggregate()) return is_present(value, span);
  if (!value.is<Scalar>()) return ir::boolean(true);
  if (value.is_absent() && tracks_absence()) return ir::boolean(false);
  Expr& expr = value.as<Scalar>()->expr;
  if (expr.type == Type::boolean) return std::move(expr);
  return expr.op == Op::convert ? std::move(expr.args[0]) : arithmetic(Op::truthy, std::move(expr));
}

bool Memory::is_short(const Value& list) {
  if (list.is<List, View>()) return false;
  if (list.is<Choice>()) {
    std::set<std::optional<int>> lengths;
    for_each_option(list, [&](const Value& v) {
      if (category_of(v) == Category::array)
        lengths.insert(is_short(v) ? std::optional(fixed_length(v, {})) : std::nullopt);
    });
    return lengths.size() <= 1 && !lengths.contains(std::nullopt);
  }
  return !list.is<Array>() || local_length(list) || assumed_value(list.as<Array>()->length, max_short_axis);
}

}  // namespace kernelc::lower
