// Lowerer: expressions, in JavaScript's order.
//
// An expression is lowered to a pure IR expression, and its effects to statements ahead of it. So when a later operand
// has effects, an earlier one may have to be saved first: that is Memory::as_at().
#include "lower/library.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

/// Counts nested expressions across calls, which bounds the stack of every later pass.
constexpr int max_expression_depth = 600;

bool is_and_or(const Node& node) { return node.kind == Kind::binary && (node.text == "&&" || node.text == "||"); }
bool is_grid(const Builtin& object) { return object.name == "this.thread" || object.name == "this.output"; }

}  // namespace

void require_no_function(const Value& value, Span span) {
  if (!value.is<Callable>()) return;
  const std::string& name = value.as<Callable>()->name;
  refuse(span,
         (name.empty() ? "this" : "'" + name + "'") + " is a function, and a kernel cannot use functions as values",
         "call it by name; to choose between two, put an if around the calls");
}

Value Lowerer::evaluate(const Node& node) {
  spend(node);
  if (++expression_depth_ > max_expression_depth)
    refuse(node.span, fmt::format("expressions and calls nest more than {} deep here", max_expression_depth),
           "name some parts with variables");
  Value value = [&]() -> Value {
    switch (node.kind) {
      case Kind::number: return scalar(ir::number(node.number));
      case Kind::boolean: return scalar(ir::boolean(node.number != 0));
      case Kind::identifier: return scope().has(node) ? scope().read(node) : outer_.read(node);
      case Kind::this_: return this_value(node);
      case Kind::array: return literal_of(Tuple{data_list(node, 0)}, site(node));
      case Kind::object: return object_literal(node);
      case Kind::function: return Callable{node.text, &node, &scope()};
      case Kind::member: return memory_.fetch_for_default(place(node), site(node));
      case Kind::index: {
        Value element = place(node);
        if (auto other = memory_.read_as_gpujs(element, site(node))) return *other;
        return memory_.fetch_for_default(std::move(element), site(node));
      }
      case Kind::call: return call(node);
      case Kind::new_: return construct(memory_, site(node), {}, [&] { return data_list(node, 1); });
      case Kind::unary: return unary(node);
      case Kind::update: return update(node, true);
      case Kind::binary: return binary_chain(node, false);
      case Kind::assign: return assignment(node, true);
      case Kind::conditional: return choose(memory_, site(node), condition(node[0]), lazy(node[1]), lazy(node[2]));
      case Kind::sequence:
        std::for_each(node.children.begin(), node.children.end() - 1, [&](const Node* part) { discard(*part); });
        return evaluate(*node.children.back());
      default: refuse_unsupported(node);
    }
  }();
  --expression_depth_;
  return value;
}

Value Lowerer::data(const Node& node, bool is_for_helper) {
  Value value = evaluate(node);
  require_no_function(value, node.span);
  const auto* object = value.as<Builtin>();
  if (object == nullptr || (is_for_helper && (object->name == "this" || object->name == "this.constants")))
    return value;
  return is_grid(*object) ? Value(inputs_.whole_grid(object->name, node.span)) : as_scalar(value, node.span);
}

std::vector<Value> Lowerer::data_list(const Node& parent, std::size_t first, bool is_for_helper) {
  std::vector<Memory::Operand> operands;
  for (const Node* node : std::span(parent.children).subspan(first)) {
    if (node == nullptr || node->kind != Kind::spread) {
      operands.push_back({node != nullptr ? data(*node, is_for_helper) : undefined(), memory_.mark(),
                          site(node != nullptr ? *node : parent)});
      continue;
    }
    for (Value& item : memory_.elements(data((*node)[0]), node->span))
      operands.push_back({std::move(item), memory_.mark(), site(*node)});
  }
  return memory_.as_at(std::move(operands));
}

void Lowerer::discard(const Node& node) {
  const auto when = [&](Expr test, const Node& yes, const Node* no) {
    ir::Block first = code_.collect([&] { discard(yes); });
    ir::Block second = no != nullptr ? code_.collect([&] { discard(*no); }) : ir::Block{};
    code_.add(ir::branch(std::move(test), std::move(first), std::move(second), node.span));
  };
  if (node.kind == Kind::assign) {
    assignment(node, false);
  } else if (node.kind == Kind::update) {
    update(node, false);
  } else if (node.kind == Kind::sequence) {
    for (const Node* part : node.children) discard(*part);
  } else if (node.kind == Kind::conditional) {
    when(condition(node[0]), node[1], &node[2]);
  } else if (is_and_or(node)) {
    when(node.text == "&&" ? condition(node[0]) : !condition(node[0]), node[1], nullptr);
  } else {
    evaluate(node);
  }
}

Expr Lowerer::condition(const Node& node) {
  return is_and_or(node) ? std::get<Scalar>(binary_chain(node, true)).expr : memory_.to_boolean(data(node), node.span);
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
  Expr operand = to_number(evaluate(node[0]), node[0].span);
  if (node.text == "+") return scalar(std::move(operand));
  if (node.text == "-") return scalar(arithmetic(Op::negate, std::move(operand), node.span));
  if (operand.op == Op::bit_not) return scalar(arithmetic(Op::to_int32, std::move(operand.args[0]), node.span));
  return scalar(arithmetic(Op::bit_not, truncated(std::move(operand)), node.span));
}

/// `a + b + c + ...` leans left, and may be thousands long, so this loops where it could recurse. In a condition, a
/// chain of `&&` and `||` needs only the truth of each operand.
Value Lowerer::binary_chain(const Node& node, bool is_condition) {
  const auto operand = [&](const Node& side) { return is_condition ? scalar(condition(side)) : data(side); };
  std::vector<const Node*> links;
  const Node* first = &node;
  for (; is_condition ? is_and_or(*first) : first->kind == Kind::binary; first = first->children[0])
    links.push_back(first);
  std::ranges::reverse(links);
  Value left = operand(*first);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Node& link = *links[i];
    if (link.text.starts_with("==") || link.text.starts_with("!=")) {
      for (const Node* side : link.children) require_comparable(*side, link.span);
    }
    if (is_and_or(link) || link.text == "??") {
      left = logical(memory_, site(link), link.text, std::move(left), [&] { return operand(link[1]); });
    } else {
      const Memory::Mark mark = memory_.mark();
      Value right = data(link[1]);
      left = binary(module_, link.text, memory_.as_at(std::move(left), mark, site(link)), std::move(right), link);
    }
    if (i % longest_chain == longest_chain - 1) left = memory_.hold(std::move(left), site(link), "partial");
  }
  return left;
}

Value Lowerer::object_literal(const Node& node) {
  std::vector<std::string> keys;
  std::vector<Memory::Operand> operands;
  const auto add = [&](const std::string& key, Value value) {
    keys.push_back(key);
    operands.push_back({std::move(value), memory_.mark(), site(node)});
  };
  for (const Node* property : node.children) {
    if (property->kind == Kind::spread) {
      const Value source = memory_.hold(data((*property)[0]), site(*property), "object");
      const auto* record = source.as<Record>();
      if (record == nullptr) refuse(property->span, "only a plain object can be spread here", "name each field");
      for (const std::string& key : record->keys) add(key, memory_.fetch(*record->field(key), property->span));
    } else if (property->kind != Kind::property) {
      refuse_unsupported(*property);
    } else if (property->children.size() > 1 && property->children[1] != nullptr) {
      refuse(property->span, "an object's fields are fixed, so a name cannot be computed", "use an array");
    } else {
      add(property->text, data((*property)[0]));
    }
  }
  std::vector<Value> values = memory_.as_at(std::move(operands));
  Record record;
  for (std::size_t i = 0; i < keys.size(); ++i) record.set(keys[i], std::move(values[i]));
  return literal_of(std::move(record), site(node));
}

std::optional<script::Outer> Lowerer::outer_path(const Node& node) const {
  const Node* root = &node;
  while (root->kind == Kind::member) root = root->children[0];
  return root->kind == Kind::identifier && root->binding != nullptr && !scope().has(*root) ? outer_.find(node)
                                                                                           : std::nullopt;
}

Value Lowerer::place(const Node& node) {
  if (node.kind == Kind::member) {
    // A module or an object of helpers is not a value, but its members may be.
    const auto outer = outer_path(node);
    if (outer && !std::holds_alternative<script::NotConstant>(*outer)) return outer_.value_of(*outer, node.text, node);
    return member(evaluate(node[0]), node.text, node);
  }
  Value object = evaluate(node[0]);
  if (node[1].kind == Kind::string) return member(std::move(object), node[1].text, node);
  const Memory::Mark mark = memory_.mark();
  Value key = evaluate(node[1]);
  Expr is_property = is_boolean(module_, as_scalar(key, node[1].span), node[1].span);
  if (is_property.is(1)) {
    refuse(node[1].span, "a boolean is not an index: JavaScript would look for a property named 'true' or 'false'",
           "write test ? 1 : 0");
  }
  object = memory_.as_at(std::move(object), mark, site(node));
  Expr index = truncated(to_number(std::move(key), node[1].span));
  // An index such as `test && i` may turn out to be a boolean. It then becomes NaN, which lies outside every array.
  if (!is_property.is(0)) index = ir::select(std::move(is_property), undefined().expr, std::move(index));
  return memory_.at(std::move(object), std::move(index), node.span);
}

Value Lowerer::member(Value object, const std::string& key, const Node& node) {
  if (const auto* builtin = object.as<Builtin>()) {
    if (builtin->name == "this.constants") return outer_.constant(key, node);
    if (is_grid(*builtin)) return inputs_.grid_member(builtin->name, key, node.span);
    return builtin_member(module_, builtin->name, key, node.span);
  }
  // A helper that was given this.thread uses the grid's axes as the kernel itself would.
  if (const auto* record = object.as<Record>(); record != nullptr && !record->grid.empty())
    inputs_.grid_member(record->grid, key, node.span);
  return memory_.field(std::move(object), key, node.span);
}

}  // namespace kernelc::lower
