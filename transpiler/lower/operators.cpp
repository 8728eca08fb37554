#include "lower/operators.hpp"

#include "kernelc/wording.hpp"
#include "lower/slots.hpp"

namespace kernelc::lower {
namespace {

/// A clamped array sends a tie to the even neighbour, where Math.round sends it up.
Expr clamped_byte(Expr value, ir::Builder& code) {
  const Expr clamped = code.let("clamped", ir::minimum(ir::maximum(std::move(value), 0), 255));
  const Expr nearest = code.let("nearest", arithmetic(Op::round, clamped));
  return nearest & ir::select(ir::equal(nearest - clamped, 0.5), ir::number(254), ir::number(255));
}

/// `a == b`, which converts.
Expr loosely_equal(Memory& memory, const Value& left, const Value& right, const Node& node) {
  if (left.is_absent() || right.is_absent())
    return memory.is_absent(left, node.span) && memory.is_absent(right, node.span);
  if (category_of(left) == Category::string && category_of(right) == Category::string)
    return strictly_equal(memory, left, right, node.span);
  Expr same = arithmetic(Op::equal, to_number(left, node[0].span), to_number(right, node[1].span), node.span);
  if (!memory.tracks_absence()) return same;
  const Expr a = memory.is_absent(left, node.span);
  const Expr b = memory.is_absent(right, node.span);
  return (a && b) || (!a && !b && same);
}

Expr negated(Expr test) {
  if (test.op != Op::equal) return !std::move(test);
  test.op = Op::not_equal;
  return test;
}

}  // namespace

Expr rounded(Op rounding, Expr value, Span span) {
  if (value.op != Op::divide || rounding == Op::round) return arithmetic(rounding, std::move(value), span);
  value.op = rounding == Op::floor ? Op::floor_divide : rounding == Op::ceil ? Op::ceil_divide : Op::trunc_divide;
  return value;
}

Expr truncated(Expr value) {
  return value.op == Op::divide ? rounded(Op::trunc, std::move(value), {}) : std::move(value);
}

Expr to_element(const TypedArray& type, Expr value, ir::Builder& code) {
  if (type.clamps) return clamped_byte(std::move(value), code);
  const auto bits = [&](Op op, Expr a, double b) { return arithmetic(op, std::move(a), ir::number(b)); };
  switch (type.element) {
    case Element::u8:
    case Element::u16: return bits(Op::bit_and, std::move(value), info(type.element).high);
    case Element::i8: return bits(Op::shift_right, bits(Op::shift_left, std::move(value), 24), 24);
    case Element::i16: return bits(Op::shift_right, bits(Op::shift_left, std::move(value), 16), 16);
    case Element::u32: return bits(Op::shift_right_unsigned, std::move(value), 0);
    case Element::i32: return arithmetic(Op::to_int32, std::move(value));
    case Element::f32: return arithmetic(Op::fround, std::move(value));
    default: return value;
  }
}

Expr is_boolean(const ir::Module& module, const Scalar& value, Span span) {
  const Expr& tag = value.tags[Tag::boolean];
  if (tag.is_constant()) return tag;
  for (const Input& input : module.reflection.inputs) {
    if (input.type.booleans != Booleans::some) continue;
    refuse(span,
           fmt::format("'{}' holds both numbers and booleans, and a kernel cannot tell which this is", input.name),
           fmt::format("write +value, which takes true for 1; or make them all numbers, with {}",
                       spell(Setting::argument_type, input.name, "f32")));
  }
  return tag;
}

/// NumPy and spreadsheets take true for 1, so their users write `mask[i] === 1`.
void warn_if_never_equal(ir::Module& module, const Scalar& element, const Scalar& number, Span span) {
  if (element.input < 0 || !number.expr.is_constant()) return;
  const Input& input = module.reflection.inputs.at(element.input);
  const auto is_unset = [&](Tag tag) { return number.tags[tag].is(0); };
  if (input.type.booleans != Booleans::all || !std::ranges::all_of(all_tags, is_unset)) return;
  module.report(Severity::warning, span, fmt::format("'{}' holds booleans, which are never === a number", input.name),
                "compare with true or false, or use ==");
}

Expr strictly_equal(Memory& memory, const Value& left, const Value& right, Span span) {
  if (right.is_absent() && !left.is_absent()) return strictly_equal(memory, right, left, span);
  if (left.is_absent()) {
    const auto both = [&](Tag tag) {
      const Expr first = left.as<Scalar>()->tags[tag];
      return first.is(0) ? first : first && memory.has_tag(right, tag, span);
    };
    return both(Tag::null) || both(Tag::undefined);
  }
  if (left.is<Text>() || right.is<Text>()) as_scalar(left.is<Text>() ? left : right, span);
  if (left.is_reference() || right.is_reference()) {
    refuse(span,
           fmt::format("{} cannot be compared, except with null or undefined",
                       describe(left.is_reference() ? left : right)),
           "compare elements or fields, such as an id");
  }
  const Scalar& a = as_scalar(left, span);
  const Scalar& b = as_scalar(right, span);
  warn_if_never_equal(memory.module, a, b, span);
  warn_if_never_equal(memory.module, b, a, span);
  if (!a.tags[Tag::string].is(0) && !b.tags[Tag::string].is(0) && !is_kept(a.tags[Tag::undefined]) &&
      !is_kept(b.tags[Tag::undefined]))
    memory.inference.learn({Finding::tracks_absence});
  const bool is_known = a.tags[Tag::boolean].is_constant() && b.tags[Tag::boolean].is_constant();
  if (is_known && a.expr.type == Type::boolean && b.expr.type == Type::boolean) return ir::equal(a.expr, b.expr);
  Expr same = ir::equal(is_boolean(memory.module, a, span), is_boolean(memory.module, b, span));
  for (const Tag tag : {Tag::string, Tag::null}) same = std::move(same) && ir::equal(a.tags[tag], b.tags[tag]);
  same = std::move(same) &&
         arithmetic(Op::equal, ir::convert(Type::number, a.expr), ir::convert(Type::number, b.expr), span);
  return memory.tracks_absence() ? std::move(same) || (a.tags[Tag::undefined] && b.tags[Tag::undefined]) : same;
}

Value binary(Memory& memory, std::string_view op, Value left, Value right, const Node& node) {
  if (op.starts_with("==") || op.starts_with("!=")) {
    Expr same =
        op.size() == 3 ? strictly_equal(memory, left, right, node.span) : loosely_equal(memory, left, right, node);
    return scalar(op.starts_with('!') ? negated(std::move(same)) : std::move(same));
  }
  const script::Operator* row = script::row_named(script::binary_operators, op);
  if (row == nullptr) refuse(node.span, fmt::format("the operator '{}' is not supported in a kernel", op));
  Expr a = to_number(std::move(left), node[0].span);
  Expr b = to_number(std::move(right), node[1].span);
  if (ir::is_bit_operator(row->op)) {
    a = truncated(std::move(a));
    b = truncated(std::move(b));
    if (b.is(0) && row->op != Op::bit_and && row->op != Op::shift_right_unsigned)
      return scalar(arithmetic(Op::to_int32, std::move(a), node.span));
  }
  return scalar(arithmetic(row->op, std::move(a), std::move(b), node.span));
}

Value logical(Memory& memory, Site site, std::string_view op, Value left, const Lazy& right) {
  if (op == "??") {
    left = memory.hold(std::move(left), site, "left");
    Expr is_absent = memory.is_absent(left, site.node->span);
    if (is_absent.is_constant()) return is_absent.is(1) ? right() : left;
    return choose(memory, site, std::move(is_absent), right, [&] { return Memory::present(left); });
  }
  const bool is_and = op == "&&";
  if (auto* test = left.as<Scalar>(); test != nullptr && test->expr.type == Type::boolean) {
    // Where the right side is skipped, the left is known.
    const Lazy known = [&] { return scalar(ir::boolean(!is_and)); };
    Value result = choose(memory, site, std::move(test->expr), is_and ? right : known, is_and ? known : right);
    if (!result.is<Scalar>()) return result;
    Expr& e = result.as<Scalar>()->expr;
    if (e.op == Op::select && e.type == Type::boolean && e.args[is_and ? 2 : 1].is(is_and ? 0 : 1))
      e = ir::apply(is_and ? Op::and_ : Op::or_, std::move(e.args[0]), std::move(e.args[is_and ? 1 : 2]));
    return result;
  }
  left = memory.hold(std::move(left), site, "left");
  Expr test = memory.to_boolean(left, site.node->span);
  if (!is_and)
    return choose(
        memory, site, std::move(test), [&] { return memory.tracks_absence() ? Memory::present(left) : left; }, right);
  // In `a[y] && a[y][x]`, a row that is falsy is absent, and so may stand beside a number.
  const auto if_true = [&] {
    Value value = right();
    if (left.is_reference() && category_of(left) != Category::bigint &&
        (!value.is_aggregate() || memory.tracks_absence()))
      left = absent(memory.has_tag(left, Tag::null, site.node->span));
    return value;
  };
  return choose(memory, site, std::move(test), if_true, [&] { return left; });
}

Value choose(Memory& memory, Site site, Expr test, const Lazy& yes, const Lazy& no) {
  ir::Builder& code = memory.code;
  const Span span = site.node->span;
  std::array<Value, 2> values;
  std::array blocks{code.collect([&] { values[0] = yes(); }), code.collect([&] { values[1] = no(); })};
  if (test.is_constant()) {
    const std::size_t taken = test.is(1) ? 0 : 1;
    code.add(std::move(blocks.at(taken)));
    return std::move(values.at(taken));
  }
  // An arm that throws, or ends in a tail call, has no value.
  for (const std::size_t left : {0U, 1U}) {
    if (ir::falls_through(blocks.at(left))) continue;
    code.add(ir::branch(left == 0 ? std::move(test) : !std::move(test), std::move(blocks.at(left)), {}, span));
    code.add(std::move(blocks.at(1 - left)));
    return std::move(values.at(1 - left));
  }
  const auto finish_arms = [&](const std::function<void(Value&)>& finish) {
    for (std::size_t i = 0; i < 2; ++i) ir::append(blocks.at(i), code.collect([&] { finish(values.at(i)); }));
    code.add(ir::branch(std::move(test), std::move(blocks[0]), std::move(blocks[1]), span));
  };
  if (values[0].is_reference() || values[1].is_reference()) {
    Merge merge(memory, "chosen");
    finish_arms([&](Value& value) { merge.add(std::move(value), site); });
    return merge.value();
  }
  Scalar& a = std::get<Scalar>(values[0]);
  Scalar& b = std::get<Scalar>(values[1]);
  if (a.expr.type != b.expr.type) {
    for (Scalar* arm : {&a, &b}) arm->expr = ir::convert(Type::number, std::move(arm->expr));
  }
  Scalar result{.tags = a.tags, .is_absent = a.is_absent && b.is_absent, .guess = std::max(a.guess, b.guess)};
  std::vector<Tag> differing;
  for (const Tag tag : all_tags) {
    if (a.tags[tag].is_constant() && b.tags[tag].is(a.tags[tag].value)) continue;
    result.tags[tag] = ir::any(Type::boolean);
    if (memory.keeps(tag) && is_kept(a.tags[tag]) && is_kept(b.tags[tag])) differing.push_back(tag);
  }
  if (blocks[0].empty() && blocks[1].empty()) {
    if (!differing.empty()) test = memory.settle(std::move(test), "test");
    for (const Tag tag : differing) result.tags[tag] = ir::select(test, std::move(a.tags[tag]), std::move(b.tags[tag]));
    result.expr = ir::select(std::move(test), std::move(a.expr), std::move(b.expr));
    return result;
  }
  result.expr = read(memory.module.add_variable("chosen", a.expr.type));
  for (const Tag tag : differing)
    result.tags[tag] =
        read(memory.module.add_variable(tag == Tag::boolean ? "chosenIsBoolean" : "chosenTag", Type::boolean));
  finish_arms([&](Value& value) {
    code.set(result.expr, std::move(value.as<Scalar>()->expr));
    for (const Tag tag : differing) code.set(result.tags[tag], std::move(value.as<Scalar>()->tags[tag]));
  });
  return result;
}

Value or_default(Memory& memory, Site pattern, Value value, const Lazy& fallback) {
  if (value.is_undefined()) return fallback();
  const Span span = pattern.node->span;
  if (const auto known = value.is<Scalar>() ? memory.constant_value(value.as<Scalar>()->expr) : std::nullopt;
      known && !std::isnan(*known))
    return value;
  if (value.literal || memory.has_tag(value, Tag::undefined, span).is(0)) return value;
  value = memory.hold(std::move(value), pattern, "given");
  return choose(memory, pattern, memory.has_tag(value, Tag::undefined, span), fallback, [&] {
    if (auto* given = value.as<Scalar>()) given->tags[Tag::undefined] = ir::boolean(false);
    return Memory::narrowed(value, std::not_fn(&Value::is_undefined));
  });
}

}  // namespace kernelc::lower
