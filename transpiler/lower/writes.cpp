// Memory: writing a scalar, and copying an array or object.
#include "lower/aliases.hpp"
#include "lower/memory.hpp"
#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

/// A longer array is copied by a loop.
constexpr int longest_unrolled_copy = 16;

void require_writable(const Store& store, Span span) {
  if (store.access == Store::Access::input) {
    refuse(span,
           fmt::format("'{}' is an input, so a kernel cannot replace its rows, or store anything but a number",
                       store.name),
           "assign the numbers one at a time; or copy what you need, as in [...row] or { ...record }");
  }
  if (store.access == Store::Access::constant) {
    refuse(span, fmt::format("'{}' is a constant that all threads share, so it is read-only", store.name),
           "copy it first, as in [...values]");
  }
}

/// The numbers of a grey picture are a second copy of its colours.
void require_no_grey_picture(const ir::Module& module, const Store& store, Span span) {
  const auto has_it = [&](const Input& input) { return input.type.other_form == store.variable->index; };
  if (std::ranges::none_of(module.reflection.inputs, has_it)) return;
  refuse(span, fmt::format("'{}' is read-only: it is a picture", store.name), "return each pixel's new value instead");
}

/// Whether an index is too costly to work out once for its test and again for the write.
bool is_costly_index(const Expr& index) {
  return ir::any_node(index, [](const Expr& e) { return e.op == Op::call || (e.op == Op::load && !e.args.empty()); });
}

}  // namespace

Expr Memory::prepare_store(const Cell& cell, Value value, Span span) {
  Store& store = *cell.store;
  store.guess = std::max(store.guess, as_scalar(value, span).guess);
  Scalar& given = *value.as<Scalar>();
  if (store.typed != nullptr) return to_element(*store.typed, to_number(std::move(value), span), code);
  if (store.is_mixed()) {
    // The value may be computed from the old tags, and so may the other tags.
    const ir::VariableSet tags(store.tags.each.begin(), store.tags.each.end());
    if (store.tags[Tag::boolean] != nullptr || ir::reads_any(given.expr, tags))
      given.expr = settle(std::move(given.expr), "value");
    for (Expr& tag : std::span(given.tags.each).subspan(1)) {
      if (ir::reads_any(tag, tags)) tag = settle(std::move(tag), "tag");
    }
  }
  for (const Tag tag : all_tags) {
    if (store.tags[tag] != nullptr) {
      code.add(ir::assignment(read(store.tags[tag], cell.indices, span), given.tags[tag], span));
    } else if (keeps(tag) && !given.tags[tag].is(store.holds[tag] ? 1 : 0)) {
      inference.learn({Finding::mixed, store.site, static_cast<int>(tag), store.name});
    }
  }
  const bool is_flag = store.holds[Tag::boolean] && store.tags[Tag::boolean] == nullptr;
  if (is_flag && given.tags[Tag::boolean].is(1) && given.expr.type != Type::boolean &&
      module.signature.bounds == Bounds::nan)
    inference.learn({Finding::holds_nan, store.site});
  return store.variable->type == Type::boolean ? to_boolean(std::move(value), span)
                                               : ir::convert(Type::number, std::move(given.expr));
}

void Memory::write(const Cell& cell, Value value, Span span) {
  require_writable(*cell.store, span);
  borrows.use(cell);
  borrows.note_write(cell.store->variable);
  Expr stored = prepare_store(cell, std::move(value), span);
  if (cell.store->is_packed) return write_packed(cell, std::move(stored), span);
  code.add(ir::assignment(read(cell.store->variable, cell.indices, span), std::move(stored), span));
}

/// Fails the run if the place is outside an array that JavaScript would extend.
void Memory::require_inside(Value& place, Span span) {
  const auto require_index = [&](const Expr& index, int length) {
    const auto known = constant_value(index);
    fail_if(code, known ? ir::boolean(*known < 0 || *known >= length) : index < 0 || index >= length, span,
            fmt::format("this writes outside an array of {}, which does not grow", length),
            "make it long enough from the start, as in new Array(N).fill(0); or use push; or test the index first");
  };
  if (auto* choice = place.as<Choice>()) {
    if (!choice->index) return;
    choice->parts.pop_back();
    return require_index(*choice->index, static_cast<int>(choice->parts.size()));
  }
  for_each_expr(place, [&](Expr& e) {
    if (is_costly_index(e)) e = settle(std::move(e), "index");
  });
  const Cell* cell = own_cell(place);
  if (cell == nullptr) return;
  // A typed array drops such a write in JavaScript too, but the arrays around it are plain ones.
  const bool drops = place.is<Cell>() && cell->store->typed != nullptr;
  for (std::size_t axis = 0; axis + (drops ? 1 : 0) < cell->indices.size(); ++axis)
    require_index(cell->indices[axis], cell->store->variable->shape.at(axis));
}

void Memory::assign(Value place, Value value, Site site) {
  const Span span = site.node->span;
  if (place.is_undefined()) {
    return fail_if(code, ir::boolean(true), span, "this writes to an element or a field of undefined",
                   "give the variable an array or an object on every path, or test it first");
  }
  if (place.is<Scalar>() ||
      (place.is<Callable, Builtin, Tuple, Record>() && !place.home && !place.origin && !place.borrowed))
    refuse(span, "this is read-only", "copy it into a variable, and change that");
  // The storage is another's. In the next round, the literal has its own.
  if (place.borrowed) return inference.learn({Finding::copied, *place.borrowed});
  if (const auto* cell = place.as<Cell>(); cell != nullptr && cell->store->indexing == Indexing::gpujs_vectors) {
    // In the next round, a variable holds a copy of its vector. A write that still arrives here names the array itself.
    const Finding written{.topic = Finding::written_vector, .name = cell->store->name};
    if (!inference.holds(written)) return inference.learn(written);
  }
  if (place.is<Choice>()) {
    if (place.parts().size() == 1) return assign(place.parts().front(), std::move(value), site);
    value = hold(std::move(value), site, "value");
    require_inside(place, span);
    return for_each_alternative(place, [&](const Value& option) { assign(option, value, site); });
  }
  if (const auto* cell = place.as<Cell>();
      cell != nullptr && cell->store->access == Store::Access::input && value.is<Scalar>()) {
    require_no_grey_picture(module, *cell->store, span);
    return write_argument(*cell, std::move(value), span);
  }
  if (place.is_input()) require_writable(*innermost_cell(place)->store, span);
  require_inside(place, span);
  const Cell* cell = place.as<Cell>();
  if (cell != nullptr && value.is<Scalar>()) {
    code.add(overwrite_note(*cell, 0, span));
    return write(*cell, std::move(value), span);
  }
  for_each_cell(place, [&](const Cell& part, int /*height*/) { require_writable(*part.store, span); });
  if (place.home) require_lasting(value, place.home->since, span);
  if (value.is_undefined() && !place.is<Variant>() && !tracks_absence()) inference.learn({Finding::tracks_absence});
  if (!fits(place, value, true)) {
    inference.guess_alike(place, value);
    if (widen(place, value, site)) return;
    refuse(
        span,
        fmt::format("this place holds {}, and cannot be given {}{}", describe(place), describe(value),
                    category_of(place) == category_of(value) ? " of another shape" : ""),
        "an element or a field keeps the shape that it was made with; start with that shape, as in [[0, 0], [0, 0]]");
  }
  if (is_tested(place) || place.is<Variant>()) value = if_present(value, value, span);
  if (!fits(place, value, true) && widen(place, value, site)) return;
  overwrite(place, std::move(value), 0, site);
}

void Memory::overwrite(const Value& place, Value value, int extra_height, Site site) {
  fill_in(place, std::move(value), extra_height, site);
  borrows.replace(place, extra_height);
}

void Memory::fill_in(const Value& place, Value value, int extra_height, Site site) {
  const Span span = site.node->span;
  detach(value, place, site);
  Value target = place;
  settle_all(target, "index");
  Shares shares;
  copy(target, value, -1, shares, span);
  for_each_cell(target,
                [&](const Cell& cell, int height) { code.add(overwrite_note(cell, height + extra_height, span)); });
  for (auto& [key, note] : shares) code.add(std::move(note));
}

/// A copy goes cell by cell, so what the value reads of the place must be saved first, as in `v = [v[1], v[0]]`.
void Memory::detach(Value& value, const Value& place, Site site) {
  ir::VariableSet changed;
  for_each_cell(place, [&](const Cell& cell, int /*height*/) {
    changed.insert(cell.store->variable);
    changed.insert(cell.store->tags.each.begin(), cell.store->tags.each.end());
  });
  for_each_leaf(value, [&](Value& leaf) {
    for_each_expr(leaf, [&](Expr& e) {
      if (leaf.is_aggregate() || (!place.is<Cell>() && ir::reads_any(e, changed))) e = settle(std::move(e), "next");
    });
    if (any_cell(leaf, [&](const Cell& cell, int /*height*/) { return changed.contains(cell.store->variable); }))
      leaf = clone(leaf, site, "next");
  });
}

/// `shared_height` counts the arrays and objects above `value` that JavaScript would share; it is -1 for none.
void Memory::copy(const Value& place, const Value& value, int shared_height, Shares& shares, Span span) {
  if (place.borrowed) return inference.learn({Finding::copied, *place.borrowed});
  if (value.is<Choice>())
    return for_each_alternative(value, [&](const Value& option) { copy(place, option, shared_height, shares, span); });
  if (value.is<Variant>()) return copy(place, fetch(value, span), shared_height, shares, span);
  if (place.is<Callable, Builtin>()) return;
  if (place.is<Variant>()) {
    const Value source = fetch(value, span);
    const std::span<const Value> holders = place.parts().subspan(1);
    const auto has_room = [&](const Value& holder) {
      return holder.is<Cell>() ? source.is_absent() : fits(holder, source, true);
    };
    const auto chosen = std::min(std::ranges::find_if(holders, has_room) - holders.begin(), std::ssize(holders) - 1);
    if (has_room(holders[chosen]) || source.is_undefined()) copy(holders[chosen], source, shared_height, shares, span);
    return write(*place.parts().front().as<Cell>(), scalar(ir::number(static_cast<double>(chosen))), span);
  }
  const auto copy_cell = [&](const Value& to, const Value* from, Value held) {
    if (from != nullptr && from->is<Cell>()) {
      ir::Variable* target = to.as<Cell>()->store->variable;
      ir::Variable* origin = from->as<Cell>()->store->variable;
      if (inference.holds({Finding::holes, from->as<Cell>()->store->site}))
        inference.learn({Finding::holes, to.as<Cell>()->store->site});
      shares.try_emplace({target->id, origin->id, shared_height}, share_note(target, origin, shared_height, span));
    }
    write(*to.as<Cell>(), std::move(held), span);
  };
  const Value source = fetch(value, span);
  if (place.is<Cell>()) return copy_cell(place, &value, source);
  note_if_blank(place, source, span);
  if (place.is<RowPointer>()) {
    for (std::size_t i = 0; i < place.parts().size(); ++i) {
      copy_cell(place.parts()[i], value.is<RowPointer>() ? &value.parts()[i] : nullptr,
                scalar(source.is_absent() ? ir::number(-1) : innermost_cell(source)->indices[i]));
    }
    return;
  }
  const bool tested = is_tested(place);
  if (tested) note_tested(source);
  const int height = source.literal ? -1 : std::max(shared_height, 0) + 1;
  const auto copy_part = [&](const Value& to, const Value& from) {
    // The numbers of a constant object have no storage, but a write to their copy would change that object too.
    const bool is_constant = source.is<Tuple>() || (source.is<Record>() && source.as<Record>()->grid.empty());
    if (is_constant && !source.literal && from.is<Scalar>() && to.is<Cell>()) {
      if (constant_object_ == nullptr)
        constant_object_ = module.add_variable("constant", Type::number, {}, ir::AddressSpace::table);
      ir::Variable* target = to.as<Cell>()->store->variable;
      shares.try_emplace({target->id, constant_object_->id, height},
                         share_note(target, constant_object_, height, span));
    }
    // Only a part that was taken in from elsewhere can be one from outside its array.
    if (tested && (source.literal || from.borrowed))
      return copy(to, if_present(from, from, span), height, shares, span);
    copy(to, from, height, shares, span);
  };
  if (const auto* record = place.as<Record>()) {
    for (const std::string& key : record->keys)
      copy_part(*record->field(key), source.is_absent() ? source : *source.as<Record>()->field(key));
    return;
  }
  if (const auto* list = place.as<List>()) return copy_list(*list, source, copy_part, span);
  const auto copy_element = [&](const Expr& i) {
    const auto item = [&](const Value& list) {
      return list.is<Tuple>() ? list.parts()[std::lround(i.value)] : at(list, i, span);
    };
    const Value to = item(place);
    copy_part(to, item(source));
  };
  const int count = *local_length(place);
  if (count > longest_unrolled_copy && place.is<Array>() && source.is<Array>())
    return code.count("i", ir::number(0), ir::number(count), 1, copy_element);
  for (int i = 0; i < count; ++i) copy_element(ir::number(i));
}

void Memory::require_lasting(const Value& value, int place_since, Span span) const {
  if (const auto* function = value.as<Callable>();
      function != nullptr && borrows.is_loop_between(place_since, function->since)) {
    refuse(
        span,
        "this function is kept beyond its turn of the loop, and a GPU has only one copy of the variables that it uses",
        "keep the values that it needs in its place, and pass them to one function");
  }
  for (const Value& part : value.parts()) require_lasting(part, place_since, span);
}

void Memory::permute(const ir::Builder::Body& moves) {
  ir::Block block = code.collect(moves);
  ir::rewrite(block, [](ir::Stmt& stmt, ir::Block& out) {
    if (stmt.kind != ir::Stmt::Kind::share) out.push_back(std::move(stmt));
  });
  code.add(std::move(block));
}

void Memory::exchange(const Value& one, const Value& other, Site site) {
  const Span span = site.node->span;
  if (one.is<Scalar, Choice>() && fetch(one, span).is_absent()) return;  // The array has no elements yet.
  permute([&] {
    if (one.is<Cell, Choice>() || one.is_input() || one.borrowed) {
      const Value held = hold(fetch(one, span), site, "held");
      assign(one, fetch(other, span), site);
      return assign(other, held, site);
    }
    // Both lie inside the array, so this avoids assign(), which also allows for a row from outside it.
    for_each_cell(one, [&](const Cell& cell, int /*height*/) { require_writable(*cell.store, span); });
    const std::array held{allocate_for(one, site, "first"), allocate_for(other, site, "second")};
    overwrite(held[0], one, whole_variable, site);
    overwrite(held[1], other, whole_variable, site);
    overwrite(one, held[1], 0, site);
    overwrite(other, held[0], 0, site);
  });
}

}  // namespace kernelc::lower
