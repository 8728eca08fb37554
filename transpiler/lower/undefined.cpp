// Memory: what may be undefined at run time, where there is no such value.
//
// A scalar is NaN by then, so it cannot tell a default to apply. An element that is read for a default notes whether it
// lay outside its array. Of any other scalar, lowering knows only whether its NaN may stand for undefined.
//
// A row or an object is undefined if its indices lie outside their array. A copy of one has no indices, so a variable
// whose truth is tested remembers that apart. An element or a field cannot: it is then blank, which means full of NaN,
// and a test of it is refused.
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

[[noreturn]] void refuse_blank(Span span) {
  refuse(span, "this may be undefined, which an element or field that holds an array or object cannot remember",
         "keep a boolean beside it, and test that");
}

Finding blank_above(const Cell& cell, int height) {
  return {Finding::blank, cell.store->site, height, cell.store->name};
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

}  // namespace

Value Memory::fetch_for_default(Value place, Site site) {
  const Span span = site.node->span;
  const Cell* cell = place.as<Cell>();
  if (cell == nullptr || cell->indices.empty() || module.signature.bounds != Bounds::nan)
    return fetch(std::move(place), span);
  const bool is_defaulted = inference.holds({Finding::defaulted, site});
  if (is_defaulted) settle_all(place, "index");
  Scalar value = fetch_cell(*cell, span);
  if (is_defaulted) {
    value.is_outside = module.add_variable("isOutside", Type::boolean);
    code.add(ir::assignment(value.is_outside, !is_inside(*cell)));
    value.may_be_undefined = may_hold_undefined(*cell->store);
  } else {
    value.read_at = site;
  }
  return value;
}

bool Memory::may_hold_undefined(const Store& store) {
  // Only a default needs to know, and asking can cost a round.
  return inference.holds({Finding::has_default}) &&
         inference.holds({Finding::given_undefined, store.site, 0, store.name});
}

void Memory::note_if_undefined(const Store& store, const Scalar& value) {
  if (store.typed == nullptr && (value.may_be_undefined || value.is_outside != nullptr))
    inference.learn({Finding::given_undefined, store.site, 0, store.name});
}

Expr Memory::is_inside(const Cell& cell) {
  Expr inside = ir::boolean(true);
  for (int axis = 0; axis < std::ssize(cell.indices); ++axis) {
    const Expr index = settle(cell.indices[axis], "index");
    inside = std::move(inside) && index >= 0 && index < scalar(module.length(*cell.store->variable, axis)).expr;
  }
  return inside;
}

Expr Memory::is_present(const Value& aggregate, Span span) {
  if (may_be_blank(aggregate)) refuse_blank(span);
  note_tested(aggregate);
  const Cell* cell = own_cell(aggregate);
  return cell == nullptr || module.signature.bounds == Bounds::clamp ? ir::boolean(true) : is_inside(*cell);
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
  return any_cell(aggregate, [&](const Cell& cell, int height) { return inference.holds(blank_above(cell, height)); });
}

void Memory::note_if_blank(const Value& place, const Value& source, Span span) {
  // A pointer to a row has an index that can lie outside. One to a whole input has none, so the input takes the mark.
  const bool is_blank = place.is<RowPointer>()
                            ? source.is_undefined() && place.parts().empty()
                            : source.is_undefined() || may_be_blank(source) || may_lie_outside_input(module, source);
  if (!is_blank) return;
  if (row_of(place).parts().empty()) refuse_blank(span);
  for_each_cell(row_of(place), [&](const Cell& cell, int height) { inference.learn(blank_above(cell, height)); });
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
