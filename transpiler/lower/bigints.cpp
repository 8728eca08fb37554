// Lowerer: BigInt. Its operators are functions in prelude/bigints.js.
#include "lower/lowerer.hpp"
#include "syntax/bigint.hpp"

namespace kernelc::lower {
namespace {

struct BigIntOperator {
  std::string_view name;
  std::string_view function;
};

constexpr std::array<BigIntOperator, 11> bigint_operators{{{"+", "add"},
                                                           {"-", "subtract"},
                                                           {"*", "multiply"},
                                                           {"/", "divide"},
                                                           {"%", "remainder"},
                                                           {"**", "power"},
                                                           {"&", "and"},
                                                           {"|", "or"},
                                                           {"^", "xor"},
                                                           {"<<", "shiftLeft"},
                                                           {">>", "shiftRight"}}};

}  // namespace

Value Lowerer::bigint_literal(const Node& node) {
  const auto value = syntax::bigint_value(node[0].text);
  if (!value)
    refuse(node.span, fmt::format("this BigInt is 2^{} or more, which a kernel cannot hold", syntax::bigint_bits - 1),
           "keep it to 64 bits");
  std::vector<Value> words;
  for (const double word : syntax::words_of(*value)) words.emplace_back(scalar(ir::number(word)));
  return bigint_of(std::move(words));
}

Value Lowerer::operate_on_bigints(std::string_view op, Value left, Value right, const Node& node) {
  for (Value* side : {&left, &right}) {
    if (category_of(*side) == Category::number && syntax::is_one_of(op, "< <= > >= == !="))
      *side = call_prelude(Prelude::bigints, "fromNumber", {*side}, node);
  }
  if (category_of(left) != category_of(right))
    refuse(node.span,
           fmt::format("'{}' is given a BigInt and {}", op,
                       describe(category_of(left) == Category::bigint ? right : left)),
           "convert one side, with BigInt(value) or Number(value), or write a literal as 1n");
  if (op == ">>>") refuse(node.span, "a BigInt has no >>>", "use >> after BigInt.asUintN(64, value)");
  const BigIntOperator* row = script::row_named(bigint_operators, op);
  Value result = call_prelude(Prelude::bigints, row != nullptr ? row->function : "compare",
                              ir::list_of<Value>(std::move(left), std::move(right)), node);
  return row != nullptr ? result : binary(memory_, op, std::move(result), scalar(ir::number(0)), node);
}

}  // namespace kernelc::lower
