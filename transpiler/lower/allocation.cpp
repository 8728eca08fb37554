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

/// Objects of any shapes may share a place, as may functions. Arrays may not, since their lengths would differ.
bool may_vary(const Value& place, const Value& value) {
  if (place.is_absent() || (place.is<Cell>() && place.as<Cell>()->store->starts_absent))
    return value.is_reference() || value.is<RowPointer>();
  if (place.is<Scalar, Cell>()) return false;
  return value.is_absent() || (category_of(place) == category_of(value) && category_of(value) != Category::array);
}

bool holds_string(const Value& value) {
  return value.is<Cell>() ? value.as<Cell>()->store->holds[Tag::string] : category_of(value) == Category::string;
}

}  // namespace

Cell Memory::add_cell(const Value& like, Site site, const std::string& name, std::vector<int> shape) {
  const auto* cell = like.as<Cell>();
  const Scalar* value = cell == nullptr ? &as_scalar(like, site.node->span) : nullptr;
  Store store{.starts_absent = cell != nullptr ? cell->store->starts_absent : value->is_absent,
              .typed = cell != nullptr ? cell->store->typed : nullptr,
              .species = cell != nullptr ? cell->store->species : nullptr,
              .name = name,
              .site = site,
              .guess = cell != nullptr ? -1 : value->guess};
  for (const Tag tag : all_tags) {
    if (!keeps(tag) || store.typed != nullptr) continue;
    store.holds[tag] = cell != nullptr ? cell->store->holds[tag] : value->tags[tag].is(1);
    const bool starts_mixed = cell != nullptr ? cell->store->tags[tag] != nullptr : !value->tags[tag].is_constant();
    if (!starts_mixed && !inference.holds({Finding::mixed, site, static_cast<int>(tag), name})) continue;
    constexpr ByTag<const char*> suffixes{{"_isBoolean", "_isString", "_isNull", "_isUndefined"}};
    store.tags[tag] = module.add_mutable(name + suffixes[tag], Type::boolean);
    store.tags[tag]->shape = shape;
    store.holds[tag] = store.holds[tag] && tag == Tag::boolean;
  }
  // An array's booleans are kept as numbers, so that a read outside it can be NaN.
  const bool is_flag = store.holds[Tag::boolean] && store.tags[Tag::boolean] == nullptr && shape.empty() &&
                       !inference.holds({Finding::holds_nan, site});
  store.variable = module.add_mutable(name, is_flag ? Type::boolean : Type::number);
  store.variable->shape = std::move(shape);
  return cell_of(std::move(store));
}

Value Memory::allocate(const Value& like, Site site, const std::string& name, const std::vector<int>& shape) {
  const auto home = std::make_shared<const Home>(Home{site, name, shape.size(), borrows.now()});
  std::vector<const Value*> options;
  const auto gather = [&](const Value& value) {
    for_each_option(value, [&](const Value& option) {
      if (!option.is<Variant>()) return options.push_back(&option);
      for (const Value& holder : option.parts().subspan(1)) options.push_back(&holder);
    });
  };
  gather(like);
  for (const Value& sample : inference.shapes_of(*home)) gather(sample);
  const auto is_scalar = [](const Value* option) { return option->is_absent() || option->is<Cell>(); };
  if (like.is<Choice, Variant>() || may_vary(like, *options.back()))
    std::stable_partition(options.begin(), options.end(), std::not_fn(is_scalar));

  std::vector<Value> holders{allocate_shape(*options.front(), site, name, shape)};
  for (const Value* option : std::span(options).subspan(1)) {
    const bool is_absent = option->is_absent() || (option->is<Cell>() && option->as<Cell>()->store->starts_absent);
    const auto has_room = [&](const Value& holder) { return fits(holder, *option, true); };
    if (std::ranges::none_of(holders, has_room) && may_vary(holders.front(), is_absent ? undefined() : *option))
      holders.push_back(allocate_shape(*option, site, fmt::format("{}_{}", name, holders.size()), shape));
  }
  Value place = std::move(holders.front());
  if (holders.size() > 1) {
    holders.front() = std::move(place);
    holders.insert(holders.begin(), allocate_shape(scalar(ir::number(0)), site, name + "_which", shape));
    place = Variant{std::move(holders)};
  }
  place.home = home;
  return place;
}

Value Memory::allocate_shape(const Value& like, Site site, const std::string& name, const std::vector<int>& shape) {
  if (const auto* view = like.as<View>()) require_elements(*view);
  if (like.is<Callable>()) return *like.as<Callable>();
  if (like.is<Builtin>()) return *like.as<Builtin>();
  if (like.is<Text>()) as_scalar(like, site.node->span);
  if (const Growth* growth = inference.growth_of(like); growth != nullptr || like.is<List>())
    return allocate_list(like, growth != nullptr ? *growth : Growth{}, site, name, shape);
  if (like.is<RowPointer>() || like.is_input()) {
    const Quantity axis = row_of(like).as<Array>()->length.variable->quantity;
    RowPointer pointer{axis.input};
    for (int i = 0; i < axis.axis; ++i)
      pointer.parts.push_back(allocate_shape(scalar(ir::number(0)), site, name + "_at", shape));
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
    code.add(ir::assignment(cell.store->variable, ir::any(cell.store->variable->type)));
    for (ir::Variable* tags : cell.store->tags.each) {
      if (tags != nullptr) code.add(ir::assignment(tags, ir::any(Type::boolean)));
    }
    return cell;
  }
  if (like.is<Array>() && !local_length(like)) {
    refuse(site.node->span,
           "an input's array of objects cannot be kept in a variable that is reassigned, or in an element",
           "give it a name with const");
  }
  Value place = like;
  place.literal = place.borrowed = std::nullopt;
  if (auto* record = place.as<Record>()) {
    record->grid.clear();
    if (like.origin) add_later_fields(*record, *like.origin);
  }
  const std::span<Value> parts = place.parts();
  const auto is_like_first = [&](const Value& part) {
    // In a pair such as ['width', 3], the number should not turn into something that may be a string.
    return fits(parts.front(), part) &&
           (holds_string(part) == holds_string(parts.front()) || part.is_absent() || parts.front().is_absent());
  };
  if (like.is<Array>() || (like.is<Tuple>() && !parts.empty() && std::ranges::all_of(parts, is_like_first))) {
    std::vector<int> inner = shape;
    inner.push_back(*local_length(like));
    Value array = array_of(ir::number(inner.back()), allocate(parts.front(), site, name, inner));
    array.origin = like.origin;
    return array;
  }
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = allocate(parts[i], site, name_of_part(name, place, i), shape);
  return place;
}

Value Memory::sample_of(const Value& value, Site site) {
  constexpr int deepest = 8;
  Value sample;
  code.collect([&] { sample = allocate(value, site, "sample"); });
  if (any_cell(sample, [](const Cell& /*cell*/, int height) { return height > deepest; })) {
    refuse(site.node->span, "this nests a value inside another of its kind, again and again, and a GPU has no heap",
           "keep the nodes in an array, and link them by their indices");
  }
  return sample;
}

bool Memory::widen(const Value& place, const Value& value, Site site) {
  constexpr std::size_t most_shapes = 16;
  if (place.is<Array, Tuple>() && place.origin && value.is<List>() && !inference.growth_of(place)) {
    inference.learn_growth(*place.origin, {.is_unbounded = true});
    return true;
  }
  if (place.is<List>() && place.origin && category_of(value) == Category::array &&
      !inference.growth_of(place)->element) {
    inference.learn_growth(*place.origin,
                           {sample_of(fetch(item(value, ir::number(0), site.node->span), site.node->span), site)});
    return true;
  }
  if (!place.home || inference.shapes_of(*place.home).size() >= most_shapes) return false;
  std::vector<Value> samples = inference.shapes_of(*place.home);
  const bool cannot = any_option(value, [&](const Value& option) {
    if (fits(place, option, true)) return false;
    if (may_vary(place, option)) samples.push_back(sample_of(option, site));
    return !may_vary(place, option);
  });
  if (!cannot) inference.learn_shapes(*place.home, std::move(samples));
  return !cannot;
}

void Memory::add_later_fields(Record& record, Site origin) {
  for (const std::string& key : inference.added_keys(origin)) {
    if (record.field(key) == nullptr) record.set(key, undefined());
  }
}

/// allocate() gives a choice among arrays the shape of the first, which the others may not fit.
Value Memory::allocate_for(const Value& value, Site site, const std::string& name) {
  Value place = allocate(value, site, name);
  if (fits(place, value, true)) return place;
  refuse(site.node->span, "this must be copied, and a part of it has another shape on each path",
         "use one shape on every path");
}

Value Memory::materialise(Value literal, const std::string& name) {
  const Site site = *literal.literal;
  if (inference.growth_of(literal) != nullptr) return with_room(std::move(literal), site);
  if (literal.is_all_literal() || inference.holds({Finding::copied, site})) {
    Value place = allocate_for(literal, site, name);
    const Cell* cell = innermost_cell(place);
    if (cell == nullptr || cell->store->is_mixed() || !literal.is_all_literal()) {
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
  if (type != nullptr && inference.holds({Finding::packed, site})) {
    const Span span = site.node->span;
    Value array =
        *view_of_buffer(new_buffer(static_cast<double>(length * info(type->element).bytes), site), *type, span);
    if (!first.expr.is(0))
      for_each_element(array, span, [&](const Value&, const Expr& i) { assign(at(array, i, span), first, site); });
    return array;
  }
  const Value like = type != nullptr ? Value(cell_of({.typed = type})) : first;
  Value array = allocate(array_of(ir::number(length), like), site, "elements");
  if (type == nullptr) array.origin = site;
  if (innermost_cell(array) == nullptr) {
    // It is later given objects.
    code.count("i", ir::number(0), ir::number(length), 1,
               [&](const Expr& i) { assign(at(array, i, site.node->span), first, site); });
    return array;
  }
  const Cell& cell = *innermost_cell(array);
  cell.store->is_unnamed = true;
  for (const Tag tag : all_tags) {
    if (ir::Variable* tags = cell.store->tags[tag])
      code.add(ir::assignment(tags, ir::make(Op::fill, Type::boolean, ir::list(first.tags[tag]))));
  }
  Expr value = type != nullptr ? to_element(*type, to_number(first, site.node->span), code)
                               : ir::convert(Type::number, first.expr);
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
  if (value.is<Choice, Variant>()) {
    const bool may_be_blank = place.is<Scalar, Cell>() || !tracks_absence();
    return std::ranges::all_of(value.parts().subspan(value.is<Variant>() ? 1 : 0), [&](const Value& v) {
      return (v.is_undefined() && may_be_blank && !place.is<Variant>()) || fits(place, v, copies_rows);
    });
  }
  if (place.is<Variant>()) {
    return std::ranges::any_of(place.parts().subspan(1), [&](const Value& holder) {
      return holder.is<Cell>() ? value.is_absent() || value.is<Cell>() : fits(holder, value, copies_rows);
    });
  }
  if (place.is<Callable>()) return value.is<Callable>() && *place.as<Callable>() == *value.as<Callable>();
  if (place.is<Builtin>()) return value.is<Builtin>() && place.as<Builtin>()->name == value.as<Builtin>()->name;
  if (const auto* view = value.as<View>()) require_elements(*view);
  const auto typed = [](const Value& v) { return v.is<Cell>() ? v.as<Cell>()->store->typed : nullptr; };
  if (place.is<Scalar, Cell>()) return value.is<Scalar, Cell>() && typed(place) == typed(value);
  if (const auto* list = place.as<List>()) {
    const Value& element = list->room().parts().front();
    const auto fits_element = [&](const Value& part) {
      return (value.is<List>() && part.is_undefined()) || (!element.is<Scalar>() && fits(element, part, copies_rows));
    };
    const Value& elements = value.is<List>() ? value.as<List>()->room() : value;
    return elements.is<Array, Tuple>() && local_length(elements) && std::ranges::all_of(elements.parts(), fits_element);
  }
  if (const auto* record = place.as<Record>()) {
    const auto* given = value.as<Record>();
    if (given == nullptr || !std::ranges::includes(record->optional_keys, given->optional_keys)) return false;
    const bool is_reordered = record->has_one_order && (!given->has_one_order || record->keys != given->keys);
    if (is_reordered && inference.holds({Finding::lists_keys})) return false;
    return record->class_ == given->class_ && record->keys.size() == given->keys.size() &&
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
