// Memory: writing a scalar, and copying an array or object.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/walk.hpp"
#include "lower/aliases.hpp"
#include "lower/failures.hpp"
#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using Kind = Value::Kind;

/// A longer array is copied by a loop.
constexpr int longest_unrolled_copy = 16;

[[noreturn]] void refuse_write(const Store& store, Span span) {
  if (store.access == Store::Access::input) {
    refuse(span, fmt::format("'{}' is an input, and inputs are read-only", store.name),
           "copy what you need into a local variable, and return the new value");
  }
  refuse(span, fmt::format("'{}' is a constant that all threads share, so it is read-only", store.name),
         "copy it first, as in [...values]");
}

/// Whether an index is too costly to work out once for its test and again for the write.
bool is_costly(const Expr& index) {
  return ir::any_node(index, [](const Expr& e) { return e.op == Op::call || (e.op == Op::load && !e.args.empty()); });
}

}  // namespace

void Memory::note_if_undefined(const Store& store, const Value& value) {
  if (store.typed != nullptr || (!value.may_be_undefined && value.is_outside == nullptr)) return;
  if (lessons_.given_undefined.emplace(store.site, store.name).second && lessons_.has_run_time_default)
    lessons_.is_new = true;
}

Expr Memory::prepare_store(const Value& cell, Value value, Span span) {
  Store& store = *cell.store;
  store.guess = std::max(store.guess, value.guess);
  note_if_undefined(store, value);
  if (store.typed != nullptr) return stored_in(*store.typed, to_number(std::move(value), span), code_);
  if (store.tags != nullptr) {
    // The tag may be computed from the old one, and the value too.
    value.expr = settle(std::move(value.expr), "value");
    code_.add(ir::assignment(read(store.tags, cell.indices, span), std::move(value.is_boolean), span));
  } else if (!value.is_boolean.is(store.holds_booleans ? 1 : 0)) {
    lessons_.learn(lessons_.mixed, store.site);
  }
  return store.variable->type == Type::boolean ? to_boolean(std::move(value), span) : to_number(std::move(value), span);
}

void Memory::write(const Value& cell, Value value, Span span) {
  if (cell.store->access != Store::Access::writable) refuse_write(*cell.store, span);
  note_use(cell);
  Expr stored = prepare_store(cell, std::move(value), span);
  code_.add(ir::assignment(read(cell.store->variable, cell.indices, span), std::move(stored), span));
}

void Memory::require_index(const Expr& index, int length, Span span) {
  const auto known = constant_value(index);
  fail_if(code_, known ? ir::boolean(*known < 0 || *known >= length) : index < 0 || index >= length, span,
          fmt::format("this writes outside an array of {}, and in a kernel an array cannot grow", length),
          "make it long enough from the start, as in new Array(N).fill(0), or test the index first");
}

void Memory::require_inside(Value& place, Span span) {
  if (place.kind == Kind::choice) {
    if (place.indices.empty()) return;
    // A tuple's last alternative stands for all that is outside it.
    place.children.pop_back();
    return require_index(place.indices.front(), static_cast<int>(place.children.size()), span);
  }
  for_each_expr(place, [&](Expr& e) {
    if (is_costly(e)) e = settle(std::move(e), "index");
  });
  const Value* cell = own_cell(place);
  if (cell == nullptr) return;
  // A typed array drops such a write in JavaScript too, but the arrays around it are plain ones.
  const bool drops = place.kind == Kind::cell && place.store->typed != nullptr;
  for (std::size_t axis = 0; axis + (drops ? 1 : 0) < cell->indices.size(); ++axis)
    require_index(cell->indices[axis], cell->store->variable->shape.at(axis), span);
}

void Memory::assign(Value place, Value value, Site site, Span span) {
  if (place.is_undefined) {
    return fail_if(code_, ir::boolean(true), span, "this writes to an element or a field of undefined",
                   "give the variable an array or an object on every path, or test it first");
  }
  if (place.kind == Kind::scalar) refuse(span, "this is read-only", "copy it into a variable, and change that");
  if (place.borrowed) {
    // The storage is another's. In the next round, the literal has its own.
    return lessons_.learn(lessons_.copied, *place.borrowed);
  }
  if (place.kind == Kind::choice) {
    if (first_defined(place).is_undefined) {
      refuse(span, "this array is empty, and an array cannot grow: its length is fixed",
             "make it large enough from the start, as in new Array(8).fill(0)");
    }
    value = hold(std::move(value), site, "value");
    require_inside(place, span);
    return for_each_alternative(place, [&](const Value& option) { assign(option, value, site, span); });
  }
  if (place.is_input()) refuse_write(*first_cell(place).store, span);
  require_inside(place, span);
  if (place.kind == Kind::cell && value.kind == Kind::scalar) {
    code_.add(overwrite_note(place, 0, span));
    return write(place, std::move(value), span);
  }
  if (!fits(place, value, true)) {
    guess_alike(place, value);
    if (place.kind == Kind::cell && place.store->access != Store::Access::writable) refuse_write(*place.store, span);
    refuse(
        span,
        fmt::format("this place holds {}, and cannot be given {}{}", describe(place), describe(value),
                    describe(place) == describe(value) ? " of another shape" : ""),
        "an element or a field keeps the shape that it was made with; start with that shape, as in [[0, 0], [0, 0]]");
  }
  if (is_tested(place)) value = if_present(value, value, span);
  overwrite(place, std::move(value), 0, site, span);
}

void Memory::detach(Value& value, const Value& place, Site site) {
  ir::VariableSet changed;
  for_each_cell(place, [&](const Value& cell, int /*height*/) {
    changed.insert({cell.store->variable, cell.store->tags});
  });
  for_each_part(value, [&](Value& part) {
    for_each_expr(part, [&](Expr& e) {
      if (part.is_aggregate() || (place.kind != Kind::cell && ir::reads_any(e, changed)))
        e = settle(std::move(e), "next");
    });
    bool overlaps = false;
    for_each_cell(part, [&](const Value& cell, int /*height*/) {
      overlaps = overlaps || changed.contains(cell.store->variable);
    });
    if (overlaps) part = clone(part, site, "next");
  });
}

void Memory::overwrite(const Value& place, Value value, int base_height, Site site, Span span) {
  fill_in(place, std::move(value), base_height, site, span);
  for_each_cell(place, [&](const Value& cell, int height) {
    replacements_[cell.store][base_height + height].push_back(++clock_);
  });
}

void Memory::fill_in(const Value& place, Value value, int base_height, Site site, Span span) {
  detach(value, place, site);
  Value target = place;
  for_each_expr(target, [&](Expr& e) { e = settle(std::move(e), "index"); });
  ir::Block notes;
  for_each_cell(target, [&](const Value& cell, int height) {
    notes.push_back(overwrite_note(cell, base_height + height, span));
  });
  Shares shares;
  copy(target, value, -1, shares, span);
  code_.add(std::move(notes));
  for (const auto& [to_id, from_id, height, to, from] : shares) code_.add(share_note(to, from, height, span));
}

void Memory::copy(const Value& place, const Value& value, int shared_height, Shares& shares, Span span) {
  if (place.borrowed) return lessons_.learn(lessons_.copied, *place.borrowed);
  if (value.kind == Kind::choice) {
    return for_each_alternative(value, [&](const Value& option) { copy(place, option, shared_height, shares, span); });
  }
  if (place.kind == Kind::cell || place.kind == Kind::pointer) {
    const auto share = [&](const Value& to, const Value& from) {
      if (from.kind != Kind::cell) return;
      shares.emplace(to.store->variable->id, from.store->variable->id, shared_height, to.store->variable,
                     from.store->variable);
    };
    const Value held = fetch(value, span);
    if (place.kind == Kind::cell) {
      share(place, value);
      return write(place, held, span);
    }
    for (std::size_t i = 1; i < place.children.size(); ++i) {
      if (value.kind == Kind::pointer) share(place.children[i], value.children[i]);
      write(place.children[i], scalar(held.is_undefined ? ir::number(-1) : first_cell(held).indices[i - 1]), span);
    }
    return;
  }
  const Value source = fetch(value, span);
  if (source.is_undefined || may_be_blank(source)) {
    for_each_cell(place, [&](const Value& cell, int height) {
      lessons_.learn(lessons_.blanks, {cell.store->site, cell.store->name, height});
    });
  }
  const bool tested = is_tested(place);
  if (tested) note_tested(source);
  const auto copy_part = [&](const Value& to, const Value& from) {
    const int height = source.literal ? -1 : std::max(shared_height, 0) + 1;
    // Only a part that was taken in from elsewhere can be one from outside its array.
    if (tested && (source.literal || from.borrowed))
      return copy(to, if_present(from, from, span), height, shares, span);
    copy(to, from, height, shares, span);
  };
  if (place.kind == Kind::record) {
    for (const std::string& key : place.keys)
      copy_part(*place.field(key), source.is_undefined ? source : *source.field(key));
    return;
  }
  const int count = fixed_length(place, span);
  if (count > longest_unrolled_copy && place.kind == Kind::array && source.kind == Kind::array) {
    return code_.count("i", ir::number(0), ir::number(count), 1,
                       [&](const Expr& i) { copy_part(at(place, i, span), at(source, i, span)); });
  }
  for (int i = 0; i < count; ++i) {
    const auto item = [&](const Value& list) {
      return list.kind == Kind::tuple ? list.children[i] : at(list, ir::number(i), span);
    };
    copy_part(item(place), item(source));
  }
}

void Memory::for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit) {
  if (value.kind != Kind::choice) return emit(value);
  const Expr selector = settle(value.expr, "which");
  const std::function<void(std::size_t, std::size_t)> among = [&](std::size_t first, std::size_t end) {
    if (end == first + 1) return for_each_alternative(value.children[first], emit);
    const std::size_t middle = end - first > most_tests_in_turn ? std::midpoint(first, end) : first + 1;
    code_.when(
        selects(selector, first, middle), [&] { among(first, middle); }, [&] { among(middle, end); });
  };
  among(0, value.children.size());
}

}  // namespace kernelc::lower
