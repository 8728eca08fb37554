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

bool may_be_number(const Node& node) {
  return node.kind != Kind::array && node.kind != Kind::object && node.kind != Kind::new_ &&
         node.kind != Kind::function && node.kind != Kind::string && node.kind != Kind::other;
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
  if (value.is_boolean.is_constant()) return value.is_boolean;
  for (const Input& input : module.reflection.inputs) {
    if (input.type.booleans != Booleans::some) continue;
    refuse(span,
           fmt::format("'{}' holds both numbers and booleans, and a kernel cannot tell which this is", input.name),
           fmt::format("write +value, which takes true for 1; or make them all numbers, with {}",
                       spell(Setting::argument_type, input.name, "f32")));
  }
  return value.is_boolean;
}

Expr strictly_equal(const ir::Module& module, const Value& left, const Value& right, Span span) {
  if (left.is_aggregate() || right.is_aggregate())
    refuse(span, "arrays and objects cannot be compared", "compare their elements");
  const Scalar& a = as_scalar(left, span);
  const Scalar& b = as_scalar(right, span);
  const bool is_known = a.is_boolean.is_constant() && b.is_boolean.is_constant();
  if (is_known && a.expr.type == Type::boolean && b.expr.type == Type::boolean) return ir::equal(a.expr, b.expr);
  return ir::equal(is_boolean(module, a, span), is_boolean(module, b, span)) &&
         arithmetic(Op::equal, to_number(a, span), to_number(b, span), span);
}

Value binary(const ir::Module& module, std::string_view op, Value left, Value right, const Node& node) {
  if (op == "===") return scalar(strictly_equal(module, left, right, node.span));
  if (op == "!==") {
    Expr same = strictly_equal(module, left, right, node.span);
    if (same.op != Op::equal) return scalar(!std::move(same));
    same.op = Op::not_equal;
    return scalar(std::move(same));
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
    refuse(site.node->span, "'?\?' is not supported: undefined is NaN here, and there is no null",
           "write isNaN(x) ? fallback : x");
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
  const Lazy same = [&] { return left; };
  if (!is_and) return choose(memory, site, std::move(test), same, right);
  // In `a[y] && a[y][x]`, a row that is falsy is undefined, which may stand beside a number.
  const auto if_true = [&] {
    Value value = right();
    if (left.is_aggregate() && !value.is_aggregate()) left = undefined();
    return value;
  };
  return choose(memory, site, std::move(test), if_true, same);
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
  const auto finish_arms = [&](const std::function<void(Value&)>& finish) {
    for (std::size_t i = 0; i < 2; ++i) ir::append(blocks.at(i), code.collect([&] { finish(values.at(i)); }));
    code.add(ir::branch(std::move(test), std::move(blocks[0]), std::move(blocks[1]), span));
  };
  if (values[0].is_aggregate() || values[1].is_aggregate()) {
    Merge merge(memory, "chosen");
    finish_arms([&](Value& value) { merge.add(std::move(value), site); });
    return merge.value();
  }
  Scalar& a = std::get<Scalar>(values[0]);
  Scalar& b = std::get<Scalar>(values[1]);
  if (a.expr.type != b.expr.type) {
    for (Scalar* arm : {&a, &b}) arm->expr = ir::convert(Type::number, std::move(arm->expr));
  }
  const bool same_tag = a.is_boolean.is_constant() && b.is_boolean.is(a.is_boolean.value);
  Scalar result{.is_boolean = a.is_boolean, .guess = std::max(a.guess, b.guess)};
  result.may_be_undefined =
      a.may_be_undefined || b.may_be_undefined || a.is_outside != nullptr || b.is_outside != nullptr;
  if (blocks[0].empty() && blocks[1].empty()) {
    if (!same_tag) {
      test = memory.settle(std::move(test), "test");
      result.is_boolean = ir::select(test, std::move(a.is_boolean), std::move(b.is_boolean));
    }
    result.expr = ir::select(std::move(test), std::move(a.expr), std::move(b.expr));
    return result;
  }
  result.expr = read(memory.module.add_variable("chosen", a.expr.type));
  if (!same_tag) result.is_boolean = read(memory.module.add_variable("chosenIsBoolean", Type::boolean));
  finish_arms([&](Value& value) {
    code.set(result.expr, std::move(value.as<Scalar>()->expr));
    if (!same_tag) code.set(result.is_boolean, std::move(value.as<Scalar>()->is_boolean));
  });
  return result;
}

Value or_default(Memory& memory, Site pattern, Value value, const Lazy& fallback) {
  if (value.is_undefined()) return fallback();
  const Span span = pattern.node->span;
  const auto fail_if_undefined = [&](Expr test) {
    fail_if(memory.code, std::move(test), span,
            "this default cannot replace a value that turns out to be undefined at run time",
            "choose the value before it comes here, as in i < a.length ? a[i] : fallback");
  };
  if (!value.is<Scalar>()) {
    fail_if_undefined(!memory.to_boolean(value, span));
    return value;
  }
  Scalar& given = *value.as<Scalar>();
  if (const auto known = memory.constant_value(given.expr); known && !std::isnan(*known)) return value;
  memory.inference.learn({Finding::has_default});
  if (given.read_at) memory.inference.learn({Finding::defaulted, *given.read_at});
  if (given.is_outside == nullptr && !given.may_be_undefined) return value;

  memory.settle_all(value, "given");
  const Expr is_outside = given.is_outside != nullptr ? read(given.is_outside) : ir::boolean(false);
  if (given.may_be_undefined && given.expr.type != Type::boolean) {
    fail_if(memory.code, !is_outside && arithmetic(Op::is_nan, given.expr), span,
            "this value is NaN or undefined, and a kernel cannot tell which, so its default may or may not apply",
            "drop the default, and write isNaN(x) ? fallback : x, or x alone");
  }
  given.is_outside = nullptr;
  given.may_be_undefined = false;
  if (is_outside.is(0)) return value;
  if (may_be_number((*pattern.node)[1])) return choose(memory, pattern, is_outside, fallback, [&] { return value; });
  fail_if_undefined(is_outside);
  return value;
}

}  // namespace kernelc::lower
