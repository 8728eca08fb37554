// Memory: arrays that grow and shrink. Such a list has room for a fixed number of elements, and a count.
//
// An array is a plain one until something is pushed onto it. That teaches the next round, at the place where the array
// is made, what its elements are like and how many there may be: as many as the loops around each `push` allow, or else
// the kernel's capacity.
#include "kernelc/wording.hpp"
#include "lower/aliases.hpp"
#include "lower/memory.hpp"
#include "lower/views.hpp"

namespace kernelc::lower {

/// The pushes onto one list that have been lowered so far.
struct Tally {
  int since = 0;  ///< When the list was made.
  double count = 0;
  bool is_length = true;  ///< Nothing else changes the length, and each loop's turns are known.
};

namespace {

/// Loops that could push more than this seldom do, and each thread would pay for the room.
constexpr double most_counted = 4096;

int capacity_of(const List& list) { return *local_length(list.room()); }

/// A list that has been given no element yet has no storage for one.
bool has_storage(const List& list) { return !list.room().parts().front().is<Scalar>(); }

/// A tuple's element, for an index that lies inside it.
Value without_outside(Value element) {
  auto* choice = element.as<Choice>();
  if (choice == nullptr || !choice->index || choice->parts.size() == 1) return element;
  choice->parts.pop_back();
  choice->index.reset();
  return element;
}

const List* changeable(Memory& memory, const Value& array, Span span) {
  if (const auto* view = array.as<View>()) memory.require_elements(*view);
  if (species_of(array) != nullptr) refuse(span, "a typed array's length is fixed", "use a plain array, as in []");
  if (!array.origin)
    refuse(span, "this array is an input or a constant, and so read-only", "copy it first, as in [...values]");
  memory.inference.learn_growth(*array.origin, {});
  return array.as<List>();
}

void cut(Memory& memory, const List& list, Expr count, Span span) {
  if (list.tally) list.tally->is_length = false;
  memory.code.add(overwrite_note(*list.count().as<Cell>(), 0, span));
  memory.write(*list.count().as<Cell>(), scalar(std::move(count)), span);
}

}  // namespace

Value Memory::allocate_list(const Value& like, const Growth& growth, Site site, const std::string& name,
                            std::vector<int> shape) {
  constexpr std::size_t deepest = 4;
  if (shape.size() > deepest)
    refuse(site.node->span, fmt::format("arrays that grow nest more than {} deep here", deepest));
  const Value& elements = like.is<List>() ? like.as<List>()->room() : like;
  // Only the list that is made here is known to stay within its bound. A copy may be given another.
  const bool is_bounded = like.origin == site && !growth.is_unbounded && shape.empty();
  const int capacity =
      std::max({growth.most, local_length(elements).value_or(0), is_bounded ? 1 : module.signature.capacity});
  Value count = allocate(scalar(ir::number(0)), site, name + "_length", shape);
  shape.push_back(capacity);
  Value element = undefined();
  if (!elements.parts().empty() && !(like.is<List>() && !has_storage(*like.as<List>()))) {
    const bool is_tuple = elements.is<Tuple>() && !std::ranges::all_of(elements.parts(), &Value::is<Scalar, Cell>);
    element = allocate(is_tuple ? Choice{ir::number(0), elements.as<Tuple>()->parts} : elements.parts().front(), site,
                       name, shape);
  } else if (growth.element) {
    element = allocate(*growth.element, site, name, shape);
  }
  Value list = List{ir::list_of<Value>(array_of(ir::number(capacity), std::move(element)), std::move(count))};
  list.origin = like.origin;
  return list;
}

Value Memory::with_room(Value array, Site site) {
  if (inference.growth_of(array) == nullptr) return array;
  Value list = allocate_for(array, site, "list");
  if (const auto length = local_length(array))
    list.as<List>()->tally = std::make_shared<Tally>(Tally{borrows.now(), static_cast<double>(*length)});
  overwrite(list, std::move(array), whole_variable, site);
  if (const Cell* cell = innermost_cell(list.as<List>()->room())) cell->store->is_unnamed = true;
  return list;
}

Value Memory::new_list(const Value& element, std::optional<double> most, Site site) {
  const int capacity = std::max(1, static_cast<int>(most.value_or(module.signature.capacity)));
  Value list = List{ir::list_of<Value>(array_of(ir::number(capacity), allocate(element, site, "elements", {capacity})),
                                       allocate(scalar(ir::number(0)), site, "length"))};
  list.origin = site;
  write(*list.as<List>()->count().as<Cell>(), scalar(ir::number(0)), site.node->span);
  return list;
}

/// A thread that went on past the end would read NaN there, and might never stop.
void Memory::require_room(const List& list, const Expr& count, Span span) {
  code.when(count > capacity_of(list), [&] {
    fail(code, span, fmt::format("this array grows past its capacity of {} elements", capacity_of(list)),
         "give it more room with " + spell(Setting::capacity));
    end_thread();
  });
}

void Memory::set_count(const Value& list, Expr count, Span span) {
  const Cell& cell = *list.as<List>()->count().as<Cell>();
  count = settle(std::move(count), "length");
  require_room(*list.as<List>(), count, span);
  code.add(overwrite_note(cell, 0, span));
  write(cell, scalar(std::move(count)), span);
}

void Memory::push(const Value& list, Value element, Span span, Site site) {
  if (list.is<Choice>())
    return for_each_alternative(list, [&](const Value& option) { push(option, element, span, site); });
  const List* grown = changeable(*this, list, span);
  Growth growth;
  if (grown == nullptr || !has_storage(*grown)) growth.element = sample_of(element, site);
  if (grown != nullptr) {
    std::optional<double> pushes = grown->tally ? std::optional(1.0) : std::nullopt;
    for (const auto& turns :
         grown->tally ? borrows.loops_since(grown->tally->since) : decltype(borrows.loops_since(0)){}) {
      const auto known = turns && pushes ? assumed_value(*turns, most_counted / std::max(*pushes, 1.0)) : std::nullopt;
      pushes = known ? std::optional(*pushes * std::max(std::ceil(*known), 0.0)) : std::nullopt;
    }
    if (grown->tally) {
      grown->tally->is_length = grown->tally->is_length && pushes;
      growth.most = static_cast<int>(std::min(grown->tally->count += pushes.value_or(0), most_counted));
    }
    growth.is_unbounded = !pushes;
  }
  inference.learn_growth(*list.origin, growth);
  if (grown == nullptr || !has_storage(*grown)) return;
  if (element.is<Scalar>()) settle_all(element, "pushed");
  const Expr position = settle(length(list, span), "position");
  set_count(list, position + 1, span);
  assign(item(list, position, span), std::move(element), site);
}

void Memory::store_in_list(const Value& list, Expr index, Value element, Site site) {
  const Span span = site.node->span;
  element = hold(std::move(element), site, "value");
  index = settle(arithmetic(Op::to_index, std::move(index), span), "index");
  const Expr count = settle(length(list, span), "length");
  const bool is_typed = species_of(list) != nullptr;
  code.when(
      index >= 0 && index < count,
      [&] {
        if (list.is<List>() ? has_storage(*list.as<List>()) : local_length(list) != 0)
          assign(item(list, index, span), element, site);
      },
      [&] {
        if (is_typed) return;
        fail_if(code, ir::not_equal(index, count), span, "this write would leave a gap in the array",
                "fill the array in order, or make it long enough from the start, as in new Array(N).fill(0)");
        push(list, element, span, site);
      });
}

void Memory::set_length(const Value& list, Expr length, Span span) {
  length = settle(std::move(length), "length");
  for_each_alternative(list, [&](const Value& option) {
    const List* grown = changeable(*this, option, span);
    if (grown == nullptr) return;
    fail_if(code, !(length >= 0 && length <= this->length(option, span)) || !arithmetic(Op::is_integer, length), span,
            "an array's length can be set only to a smaller whole number", "use push to make it longer");
    cut(*this, *grown, arithmetic(Op::to_int32, length), span);
  });
}

void Memory::shorten(const Value& list, Span span) {
  for_each_alternative(list, [&](const Value& option) {
    if (const List* grown = changeable(*this, option, span))
      cut(*this, *grown, ir::maximum(length(option, span) - 1, 0), span);
  });
}

Value Memory::item(Value list, Expr index, Span span) {
  if (list.is<Choice>()) {
    index = settle(std::move(index), "index");
    return element_of_chosen(
        std::move(list), [&](Value part) { return item(std::move(part), index, span); }, span);
  }
  if (const auto* view = list.as<View>(); view != nullptr && view->array->length) {
    Value element;
    use_view(*view->array, [&] { return element = view->array->element(index); });
    return element;
  }
  const auto* grown = list.as<List>();
  if (grown == nullptr) return without_outside(at(std::move(list), std::move(index), span));
  // The clamp proves that the read is inside. Without it, the range analysis would allow for a NaN from outside.
  return at(grown->room(), ir::minimum(ir::maximum(std::move(index), 0), capacity_of(*grown) - 1), span);
}

Value Memory::at_list(const List& list, Expr index, Span span) {
  index = settle(arithmetic(Op::to_index, std::move(index), span), "index");
  const Expr count = fetch_cell(*list.count().as<Cell>(), span).expr;
  Expr outside = module.signature.bounds == Bounds::clamp ? count - 1 : ir::number(-1);
  return at(list.room(), ir::select(index < count, index, std::move(outside)), span);
}

int Memory::counted_length(const Value& list, Span span) {
  const Tally* tally = list.as<List>()->tally.get();
  if (tally == nullptr || !tally->is_length || !borrows.loops_since(tally->since).empty() ||
      tally->count > max_components) {
    refuse(span,
           fmt::format("this array is used as a whole, so its length must be known before the run, and at most {}",
                       max_components),
           "list the elements that you want, as in Array.from({ length: 3 }, (_, i) => values[i]); to join two arrays, "
           "use concat");
  }
  fail_if(code, ir::not_equal(length(list, span), tally->count), span,
          fmt::format("this array is used as a whole, and it lacks some of the {} elements that might be pushed",
                      tally->count),
          "push the same number in every thread, and not inside an if");
  return static_cast<int>(tally->count);
}

void Memory::copy_list(const List& place, const Value& source,
                       const std::function<void(const Value&, const Value&)>& copy_part, Span span) {
  const Expr count = source.is_absent() ? ir::number(0) : settle(length(source, span), "length");
  require_room(place, count, span);
  write(*place.count().as<Cell>(), scalar(count), span);
  if (source.is<Tuple>()) {
    for (int i = 0; i < std::ssize(source.parts()); ++i)
      copy_part(at(place.room(), ir::number(i), span), source.parts()[i]);
  } else if (has_storage(place) && !source.is_absent() && (!source.is<List>() || has_storage(*source.as<List>()))) {
    code.count("i", ir::number(0), count, 1,
               [&](const Expr& i) { copy_part(at(place.room(), i, span), item(source, i, span)); });
  }
}

}  // namespace kernelc::lower
