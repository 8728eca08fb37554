// Memory: storage and writing.
#include "lower/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/walk.hpp"

namespace kernelc::lower {
namespace {

using Kind = Value::Kind;
using ir::Stmt;

/// What `new` calls an array, until it is given a name.
constexpr const char* unnamed_array = "elements";

/// A longer array is copied by a loop.
constexpr int longest_unrolled_copy = 16;

Expr converted_for(Element element, Expr value) {
  const auto bits = [&](Op op, Expr a, double b) { return arithmetic(op, std::move(a), ir::number(b)); };
  switch (element) {
    case Element::u8:
    case Element::u16: return bits(Op::bit_and, std::move(value), info(element).high);
    case Element::i8: return bits(Op::shift_right, bits(Op::shift_left, std::move(value), 24), 24);
    case Element::i16: return bits(Op::shift_right, bits(Op::shift_left, std::move(value), 16), 16);
    case Element::u32: return bits(Op::shift_right_unsigned, std::move(value), 0);
    case Element::i32: return arithmetic(Op::to_int32, std::move(value));
    case Element::f32: return arithmetic(Op::fround, std::move(value));
    default: return value;
  }
}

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

Stmt note(Stmt::Kind kind, ir::Variable* target, int height, Span span) {
  return {.kind = kind, .label = height, .span = span, .target = ir::load(target)};
}

/// Says that the cell's variable is given a value `height` steps above the cell.
Stmt overwrite_note(const Value& cell, int height, Span span) {
  Stmt stmt = note(Stmt::Kind::overwrite, cell.store->variable, height, span);
  stmt.value = ir::boolean(cell.indices.empty());
  return stmt;
}

[[noreturn]] void refuse_write(const Store& store, Span span) {
  if (store.access == Store::Access::input) {
    refuse(span, fmt::format("'{}' is an input, and inputs are read-only", store.name),
           "copy what you need into a local variable, and return the new value");
  }
  refuse(span, fmt::format("'{}' is a constant that all threads share, so it is read-only", store.name),
         "copy it first, as in [...values]");
}

}  // namespace

Expr Memory::settle(Expr expr, const std::string& name) {
  // `i` is as settled as `to_index(i)`, and reads better.
  if (expr.op == Op::to_index) return arithmetic(Op::to_index, settle(std::move(expr.args[0]), name), expr.span);
  return code_.let(name, std::move(expr));
}

Value Memory::hold(Value value, Site site, const std::string& name) {
  if (value.literal) value = materialise(std::move(value), name);
  const std::string part = value.kind == Kind::scalar ? name : name + "_at";
  for_each_expr(value, [&](Expr& e) { e = settle(std::move(e), part); });
  if (!value.is_aggregate()) return value;
  if (const Value& cell = first_cell(value); cell.kind == Kind::cell && cell.store->variable->name == unnamed_array)
    cell.store->variable->name = name;
  if (lessons_.copied.contains(site)) value = clone(value, site, name);
  capture(value, site);
  return value;
}

void Memory::protect(Value& value, Mark mark, Site site) {
  ir::Block& block = code_.block();
  if (block.size() == mark.position) return;
  ir::VariableSet written;
  for (std::size_t i = mark.position; i < block.size(); ++i) ir::collect_writes(block[i], written);
  const std::function<void(Value&)> copy_if_replaced = [&](Value& part) {
    if (part.literal) return static_cast<void>(std::ranges::for_each(part.children, copy_if_replaced));
    bool replaced = false;
    for_each_cell(part, [&](const Value& cell, int height) {
      for (const Rebind& rebind : rebinds_[cell.store])
        replaced = replaced || (rebind.time > mark.time && rebind.height >= height);
    });
    if (replaced && part.is_aggregate()) part = clone(part, site, "before");
  };
  ir::Block saves = code_.collect([&] {
    for_each_expr(value, [&](Expr& e) {
      if (ir::reads_any(e, written)) e = settle(std::move(e), "before");
    });
    copy_if_replaced(value);
  });
  block.insert(block.begin() + static_cast<std::ptrdiff_t>(mark.position), std::make_move_iterator(saves.begin()),
               std::make_move_iterator(saves.end()));
}

Store& Memory::add_store(const Value& like, Site site, const std::string& name, std::vector<int> shape) {
  Store store{.name = name, .site = site, .guess = like.guess};
  bool is_mixed = false;
  if (like.kind == Kind::cell) {
    store.element = like.store->element;
    store.holds_booleans = like.store->holds_booleans;
    is_mixed = like.store->tags != nullptr;
  } else {
    store.holds_booleans = like.is_boolean.is(1);
    is_mixed = !like.is_boolean.is_constant();
  }
  is_mixed = (is_mixed || lessons_.mixed.contains(site)) && !store.element;
  // An array's booleans are kept as numbers, so that a read outside it can be NaN.
  const Type type = store.holds_booleans && !is_mixed && shape.empty() ? Type::boolean : Type::number;
  if (is_mixed) {
    store.tags = code_.module.add_variable(name + "_isBoolean", Type::boolean, shape);
    store.tags->is_mutable = true;
  }
  store.variable = code_.module.add_variable(name, type, std::move(shape));
  store.variable->is_mutable = true;
  store.variable->zero_outside = store.element && info(*store.element).is_integer;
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
  if (like.kind == Kind::choice)
    return allocate(*std::ranges::min_element(like.children, {}, &Value::is_undefined), site, name, shape);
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

Value Memory::new_array(int length, std::optional<Element> element, Value first, Site site) {
  Store like{.holds_booleans = first.is_boolean.is(1) && !element, .element = element};
  Value array = allocate(array_of(ir::number(length), element ? cell_of(like) : first), site, unnamed_array);
  const Value& cell = array.children.front();
  if (cell.store->tags != nullptr) {
    code_.add(ir::assignment(cell.store->tags, ir::make(Op::fill, Type::boolean, ir::list(first.is_boolean))));
  }
  Expr value = to_number(std::move(first), site.node->span);
  if (element) value = converted_for(*element, std::move(value));
  code_.add(ir::assignment(cell.store->variable, arithmetic(Op::fill, std::move(value))));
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
  return place;
}

bool Memory::fits(const Value& place, const Value& value, bool copies_rows) {
  const auto is_scalar = [](const Value& v) { return v.kind == Kind::scalar || v.kind == Kind::cell; };
  const auto element_type = [](const Value& v) { return v.kind == Kind::cell ? v.store->element : std::nullopt; };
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

Expr Memory::prepare_store(const Value& cell, Value value, Span span) {
  const Store& store = *cell.store;
  if (store.element) return converted_for(*store.element, to_number(std::move(value), span));
  if (store.tags != nullptr) {
    // The tag may be computed from the old one, and the value too.
    value.expr = settle(std::move(value.expr), "value");
    code_.add(ir::assignment(read(store.tags, cell.indices, span), std::move(value.is_boolean), span));
  } else if (!value.is_boolean.is(store.holds_booleans ? 1 : 0)) {
    lessons_.learn(lessons_.mixed, store.site);
  }
  return store.variable->type == Type::boolean ? to_boolean(std::move(value)) : to_number(std::move(value), span);
}

void Memory::write(const Value& cell, Value value, Span span) {
  if (cell.store->access != Store::Access::writable) refuse_write(*cell.store, span);
  note_use(cell);
  Expr stored = prepare_store(cell, std::move(value), span);
  code_.add(ir::assignment(read(cell.store->variable, cell.indices, span), std::move(stored), span));
}

void Memory::assign(const Value& place, Value value, Site site, Span span) {
  if (place.is_undefined) return;
  if (place.kind == Kind::scalar) refuse(span, "this is read-only", "copy it into a variable, and change that");
  if (place.borrowed) {
    // The storage is another's. In the next round, the literal has its own.
    return lessons_.learn(lessons_.copied, *place.borrowed);
  }
  if (place.kind == Kind::choice) {
    value = hold(std::move(value), site, "value");
    return for_each_alternative(place, [&](const Value& option) { assign(option, value, site, span); });
  }
  if (place.is_input()) refuse_write(*first_cell(place).store, span);
  if (place.kind == Kind::cell && value.kind == Kind::scalar) {
    code_.add(overwrite_note(place, 0, span));
    return write(place, std::move(value), span);
  }
  if (!fits(place, value, true)) {
    if (place.kind == Kind::cell && place.store->access != Store::Access::writable) refuse_write(*place.store, span);
    refuse(span,
           fmt::format("this place holds {}, and cannot be given {}{}", describe(place), describe(value),
                       describe(place) == describe(value) ? " of another shape" : ""),
           "an element or a field keeps the shape that it was made with");
  }
  overwrite(place, std::move(value), 0, site, span);
}

void Memory::detach(Value& value, const Value& place, Site site) {
  ir::VariableSet changed;
  for_each_cell(place, [&](const Value& cell, int /*height*/) {
    changed.insert({cell.store->variable, cell.store->tags});
  });
  const std::function<void(Value&)> visit = [&](Value& part) {
    if (part.literal) return static_cast<void>(std::ranges::for_each(part.children, visit));
    for_each_expr(part, [&](Expr& e) {
      if (part.is_aggregate() || (place.kind != Kind::cell && ir::reads_any(e, changed)))
        e = settle(std::move(e), "next");
    });
    bool overlaps = false;
    for_each_cell(part, [&](const Value& cell, int /*height*/) {
      overlaps = overlaps || changed.contains(cell.store->variable);
    });
    if (overlaps) part = clone(part, site, "next");
  };
  visit(value);
}

void Memory::overwrite(const Value& place, Value value, int base_height, Site site, Span span) {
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
  for (const auto& [to_id, from_id, height, to, from] : shares) {
    code_.add(note(Stmt::Kind::share, to, height, span));
    code_.block().back().value = {.op = Op::any, .type = from->type, .variable = from};
  }
  for_each_cell(target, [&](const Value& cell, int height) {
    rebinds_[cell.store].push_back({++clock_, base_height + height});
  });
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
  const int height = source.literal ? -1 : std::max(shared_height, 0) + 1;
  if (place.kind == Kind::record) {
    for (const std::string& key : place.keys)
      copy(*place.field(key), source.is_undefined ? source : *source.field(key), height, shares, span);
    return;
  }
  const int count = fixed_length(place, span);
  if (count > longest_unrolled_copy && place.kind == Kind::array && source.kind == Kind::array) {
    return code_.count("i", ir::number(0), ir::number(count), 1,
                       [&](const Expr& i) { copy(at(place, i, span), at(source, i, span), height, shares, span); });
  }
  for (int i = 0; i < count; ++i) {
    const auto item = [&](const Value& list) {
      return list.kind == Kind::tuple ? list.children[i] : at(list, ir::number(i), span);
    };
    copy(item(place), item(source), height, shares, span);
  }
}

void Memory::for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit) {
  if (value.kind != Kind::choice) return emit(value);
  const Expr selector = settle(value.expr, "which");
  const std::function<void(std::size_t)> from = [&](std::size_t i) {
    const auto this_one = [&] { for_each_alternative(value.children[i], emit); };
    if (i + 1 == value.children.size()) return this_one();
    code_.when(arithmetic(Op::equal, selector, ir::number(static_cast<double>(i))), this_one, [&] { from(i + 1); });
  };
  from(0);
}

}  // namespace kernelc::lower
