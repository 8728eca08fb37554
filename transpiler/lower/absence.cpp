// Memory: null and undefined.
//
// Most kernels cannot tell undefined from NaN, and for those its tag is not kept. A kernel that asks, by `??` or
// `=== undefined` or a default, learns `tracks_absence`. In the next round each read works the tag out, and the range
// analysis and the removal of dead code leave only those that matter.
//
// A row or an object is undefined if its indices lie outside their array. A copy of one has no indices, so a variable
// whose truth is tested remembers that apart. An element or a field cannot: it is then blank, which means full of NaN,
// and a test of it makes the kernel track absence, and the place a Variant.
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

[[noreturn]] void refuse_blank(Inference& inference, Span span) {
  inference.learn({Finding::tracks_absence});
  refuse(span,
         "this may be undefined, as a row from outside its array is, and an element or a field cannot remember that",
         "let the element or field start as null");
}

/// Tracking absence turns most blank places into Variants. So a round that tracks it keeps its own finding, and ignores
/// what earlier rounds found blank.
Finding blank_above(Inference& inference, const Cell& cell, int height) {
  return {inference.holds({Finding::tracks_absence}) ? Finding::still_blank : Finding::blank, cell.store->site, height,
          cell.store->name};
}

bool may_lie_outside_input(ir::Module& module, const Value& row) {
  if (!row.is_input() || module.signature.bounds == Bounds::clamp) return false;
  const Cell& cell = *innermost_cell(row);
  for (int axis = 0; axis < std::ssize(cell.indices); ++axis) {
    const Expr& index = cell.indices[axis];
    const double least_length = module.length(*cell.store->variable, axis).fact.low;
    if (!index.is_constant() || index.value < 0 || index.value >= least_length) return true;
  }
  return false;
}

/// The value, on a path where whatever is absent in it is known to be undefined.
Value without_null(Value value) {
  if (value.is_absent()) return undefined();
  if (value.is<Choice>()) {
    for (Value& part : value.parts()) part = without_null(std::move(part));
  }
  return value;
}

}  // namespace

Scalar Memory::null() {
  inference.learn({Finding::tracks_absence});
  return absent(ir::boolean(true));
}

Expr Memory::tag_in(const Cell& cell, Tag tag, Span span) {
  const Store& store = *cell.store;
  const bool may_lie_outside = tag == Tag::undefined && !cell.indices.empty() && module.signature.bounds == Bounds::nan;
  if (!keeps(tag)) return store.typed != nullptr && !may_lie_outside ? ir::boolean(false) : ir::any(Type::boolean);
  Expr stored = ir::boolean(store.holds[tag]);
  if (ir::Variable* tags = store.tags[tag]) {
    stored = store.access == Store::Access::input ? read(tags) : read(tags, cell.indices, span);
  } else if (store.absences != nullptr && (tag == Tag::undefined || tag == Tag::null)) {
    stored = ir::equal(read(store.absences, cell.indices, span), tag == Tag::undefined ? 1 : 2);
  } else if (store.typed == nullptr && store.access == Store::Access::writable &&
             inference.holds({Finding::mixed, store.site, static_cast<int>(tag), store.name})) {
    // The store has just turned out to be mixed. Passing that on saves a round for each variable that the value
    // reaches.
    return ir::any(Type::boolean);
  }
  return may_lie_outside ? !is_inside(cell) || std::move(stored) : stored;
}

Expr Memory::has_tag(const Value& value, Tag tag, Span span) {
  return test_among(value, [&](const Value& option) {
    const auto* held = option.as<Scalar>();
    if (held == nullptr) {
      if (tag == Tag::undefined && option.is_aggregate()) return !is_present(option, span);
      return ir::boolean(tag == Tag::string && option.is<Text>());
    }
    if (is_kept(held->tags[tag])) return held->tags[tag];
    if (tag == Tag::undefined) inference.learn({Finding::tracks_absence});
    return arithmetic(Op::is_nan, read(module.add_variable("unknown", Type::number)));  // This round is discarded.
  });
}

Expr Memory::is_absent(const Value& value, Span span) {
  return test_among(value, [&](const Value& option) {
    return option.is_absent() ? ir::boolean(true)
                              : has_tag(option, Tag::null, span) || has_tag(option, Tag::undefined, span);
  });
}

Value Memory::present(Value value) {
  if (auto* held = value.as<Scalar>(); held != nullptr && !held->is_absent)
    held->tags[Tag::null] = held->tags[Tag::undefined] = ir::boolean(false);
  return narrowed(std::move(value), std::not_fn(&Value::is_absent));
}

Value Memory::require_present(Value value, std::string_view what, bool or_undefined, Span span) {
  const auto is_refused = [&](const Value& option) {
    return option.is_absent() && (or_undefined || !option.is_undefined());
  };
  if (!any_option(value, is_refused)) return value;
  settle_all(value, "which");
  const auto fails = [&](const Value& option) {
    return or_undefined || !option.is_absent() ? ir::boolean(option.is_absent()) : option.as<Scalar>()->tags[Tag::null];
  };
  fail_if(code, test_among(value, fails), span,
          fmt::format("this takes {} of null{}", what, or_undefined ? " or undefined" : ""),
          "test the value first, or write ?. before this");
  return without_null(narrowed(std::move(value), [&](const Value& option) { return !fails(option).is(1); }));
}

Expr Memory::is_inside(const Cell& cell) {
  Expr inside = ir::boolean(true);
  for (int axis = 0; axis < std::ssize(cell.indices); ++axis) {
    const Expr& given = cell.indices[axis];
    // A statement here would keep a loop's test, or one side of a `?:`, from being a plain expression.
    const bool is_repeatable = tracks_absence() && !ir::any_node(given, [](const Expr& e) { return e.op == Op::call; });
    const Expr index = is_repeatable ? given : settle(given, "index");
    Expr length = scalar(module.length(*cell.store->variable, axis)).expr;
    if (cell.store->is_packed)
      length = std::move(length) * (4.0 / static_cast<double>(info(cell.store->typed->element).bytes));
    inside = std::move(inside) && index >= 0 && index < std::move(length);
  }
  return inside;
}

Expr Memory::is_present(const Value& aggregate, Span span) {
  if (may_be_blank(aggregate)) refuse_blank(inference, span);
  note_tested(aggregate);
  const Cell* cell = own_cell(aggregate);
  if (cell == nullptr || module.signature.bounds == Bounds::clamp) return ir::boolean(true);
  for (int axis = 0; axis < std::ssize(cell->indices); ++axis) {
    const auto index = constant_value(cell->indices[axis]);
    if (!index || !(*index >= 0 && *index < module.length(*cell->store->variable, axis).fact.low))
      return is_inside(*cell);
  }
  return ir::boolean(true);
}

Value Memory::if_present(const Value& source, Value kept, Span span) {
  if (source.is<Choice>()) {
    for (std::size_t i = 0; i < kept.parts().size(); ++i)
      kept.parts()[i] = if_present(source.parts()[i], std::move(kept.parts()[i]), span);
    return kept;
  }
  // A RowPointer keeps the indices of an input's row. Any other place for one is blank, as is a copy of a blank.
  if (!source.is_aggregate() || source.is_input() || may_be_blank(source)) return kept;
  Expr present = is_present(source, span);
  if (present.is(1)) return kept;
  return Choice{settle(ir::select(std::move(present), ir::number(0), ir::number(1)), "isOutside"),
                ir::list_of<Value>(std::move(kept), undefined())};
}

bool Memory::may_be_blank(const Value& aggregate) {
  return any_cell(aggregate,
                  [&](const Cell& cell, int height) { return inference.holds(blank_above(inference, cell, height)); });
}

void Memory::note_if_blank(const Value& place, const Value& source, Span span) {
  // A pointer to a row has an index that can lie outside. One to a whole input has none, so the input takes the mark.
  const bool is_blank = place.is<RowPointer>()
                            ? source.is_absent() && place.parts().empty()
                            : source.is_absent() || may_be_blank(source) || may_lie_outside_input(module, source);
  if (!is_blank) return;
  if (row_of(place).parts().empty()) refuse_blank(inference, span);
  for_each_cell(row_of(place),
                [&](const Cell& cell, int height) { inference.learn(blank_above(inference, cell, height)); });
}

void Memory::note_tested(const Value& aggregate) {
  for_each_cell(aggregate, [&](const Cell& cell, int /*height*/) {
    if (cell.store->access == Store::Access::writable) inference.learn({Finding::tested, cell.store->site});
  });
}

bool Memory::is_tested(const Value& place) {
  return any_cell(place, [&](const Cell& cell, int /*height*/) {
    return inference.holds({Finding::tested, cell.store->site});
  });
}

}  // namespace kernelc::lower
