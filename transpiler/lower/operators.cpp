// Lowerer: unary and binary operators.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

constexpr std::array<std::pair<std::string_view, Op>, 18> binary_operators{{
    {"+", Op::add},
    {"-", Op::subtract},
    {"*", Op::multiply},
    {"/", Op::divide},
    {"%", Op::remainder},
    {"**", Op::power},
    {"&", Op::bit_and},
    {"|", Op::bit_or},
    {"^", Op::bit_xor},
    {"<<", Op::shift_left},
    {">>", Op::shift_right},
    {">>>", Op::shift_right_unsigned},
    {"<", Op::less},
    {"<=", Op::less_equal},
    {">", Op::greater},
    {">=", Op::greater_equal},
    {"==", Op::equal},
    {"!=", Op::not_equal},
}};

}  // namespace

Expr rounded(Op rounding, Expr value, Span span) {
  if (value.op != Op::divide || rounding == Op::round) return arithmetic(rounding, std::move(value), span);
  value.op = rounding == Op::floor ? Op::floor_divide : rounding == Op::ceil ? Op::ceil_divide : Op::trunc_divide;
  return value;
}

Expr truncated(Expr value) {
  return value.op == Op::divide ? rounded(Op::trunc, std::move(value), {}) : std::move(value);
}

Value Lowerer::unary(const Node& node) {
  if (node.text == "typeof")
    refuse(node.span, "typeof is not supported: a kernel has no strings, and each value has one type");
  if (node.text == "delete") refuse(node.span, "delete is not supported: an object's fields are fixed");
  if (node.text == "!") return scalar(!condition(node[0]));
  if (node.text == "void") {
    discard(node[0]);
    return undefined();
  }
  Expr operand = number(node[0]);
  if (node.text == "+") return scalar(std::move(operand));
  if (node.text == "-") return scalar(arithmetic(Op::negate, std::move(operand), node.span));
  if (operand.op == Op::bit_not) return scalar(arithmetic(Op::to_int32, std::move(operand.args[0]), node.span));
  return scalar(arithmetic(Op::bit_not, truncated(std::move(operand)), node.span));
}

/// `a + b + c + ...` leans left, and may be thousands long, so this loops where it could recurse.
Value Lowerer::binary_chain(const Node& node) {
  std::vector<const Node*> chain{&node};
  while ((*chain.back())[0].kind == Kind::binary) chain.push_back(chain.back()->children[0]);
  std::ranges::reverse(chain);
  Value left = data((*chain.front())[0]);
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const Node& link = *chain[i];
    if (link.text.starts_with("==") || link.text.starts_with("!=")) {
      for (const Node* operand : link.children) require_comparable(*operand, link.span);
    }
    if (link.text == "&&" || link.text == "||" || link.text == "??") {
      left = logical(
          link.text, std::move(left), [&] { return data(link[1]); }, link);
    } else {
      const Memory::Mark mark = memory_.mark();
      Value right = data(link[1]);
      memory_.protect(left, mark, site(link));
      left = binary(link.text, std::move(left), std::move(right), link);
    }
    if (i % longest_chain == longest_chain - 1) left = memory_.hold(std::move(left), site(link), "partial");
  }
  return left;
}

Value Lowerer::logical(std::string_view op, Value left, const std::function<Value()>& right, const Node& node) {
  if (op == "??")
    refuse(node.span, "'?\?' is not supported: undefined is NaN here, and there is no null",
           "write isNaN(x) ? fallback : x");
  const bool is_and = op == "&&";
  if (left.kind == Value::Kind::scalar && left.expr.type == Type::boolean) {
    // Where the right side is skipped, the left is known.
    const auto known = [&] { return scalar(ir::boolean(!is_and)); };
    Value result =
        is_and ? choose(std::move(left.expr), right, known, node) : choose(std::move(left.expr), known, right, node);
    Expr& e = result.expr;
    if (e.op == Op::select && e.type == Type::boolean && e.args[is_and ? 2 : 1].is(is_and ? 0 : 1)) {
      e = ir::apply(is_and ? Op::and_ : Op::or_, std::move(e.args[0]), std::move(e.args[is_and ? 1 : 2]));
    }
    return result;
  }
  left = memory_.hold(std::move(left), site(node), "left");
  const auto same = [&] { return left; };
  Expr test = memory_.to_boolean(left, node.span);
  if (!is_and) return choose(std::move(test), same, right, node);
  // In `a[y] && a[y][x]`, a row that is falsy is undefined, which may stand beside a number.
  bool is_right_scalar = false;
  const auto if_true = [&] {
    Value value = right();
    is_right_scalar = !value.is_aggregate();
    return value;
  };
  const auto if_false = [&] { return left.is_aggregate() && is_right_scalar ? undefined() : left; };
  return choose(std::move(test), if_true, if_false, node);
}

Expr Lowerer::strictly_equal(Value left, Value right, Span span) {
  if (left.is_aggregate() || right.is_aggregate()) {
    refuse(span, "arrays and objects cannot be compared", "compare their elements");
  }
  const bool is_known = left.is_boolean.is_constant() && right.is_boolean.is_constant();
  Expr same_kind = ir::equal(std::move(left.is_boolean), std::move(right.is_boolean));
  if (is_known && left.expr.type == Type::boolean && right.expr.type == Type::boolean)
    return ir::equal(std::move(left.expr), std::move(right.expr));
  return std::move(same_kind) && arithmetic(Op::equal, memory_.to_number(std::move(left), span),
                                            memory_.to_number(std::move(right), span), span);
}

Value Lowerer::binary(std::string_view op, Value left, Value right, const Node& node) {
  if (op == "===" || op == "!==") {
    Expr same = strictly_equal(std::move(left), std::move(right), node.span);
    if (op == "!==" && same.op == Op::equal) {
      same.op = Op::not_equal;
    } else if (op == "!==") {
      same = !std::move(same);
    }
    return scalar(std::move(same));
  }
  const auto* row = std::ranges::find(binary_operators, op, &std::pair<std::string_view, Op>::first);
  if (row == binary_operators.end())
    refuse(node.span, fmt::format("the operator '{}' is not supported in a kernel", op));
  Expr a = memory_.to_number(std::move(left), node[0].span);
  Expr b = memory_.to_number(std::move(right), node[1].span);
  if (ir::is_bit_operator(row->second)) {
    a = truncated(std::move(a));
    b = truncated(std::move(b));
    if (b.is(0) && row->second != Op::bit_and && row->second != Op::shift_right_unsigned)
      return scalar(arithmetic(Op::to_int32, std::move(a), node.span));
  }
  return scalar(arithmetic(row->second, std::move(a), std::move(b), node.span));
}

}  // namespace kernelc::lower
