// Lowerer: expressions, in JavaScript's order.
//
// An expression is lowered to a pure IR expression, and its effects to statements ahead of it. So when a later operand
// has effects, an earlier one may have to be saved first: that is Memory::as_at().
#include "lower/lowerer.hpp"
#include "lower/views.hpp"
#include "script/queries.hpp"

namespace kernelc::lower {
namespace {

/// Counts nested expressions across calls, which bounds the stack of every later pass.
constexpr int max_expression_depth = 600;

bool is_and_or(const Node& node) { return node.kind == Kind::binary && (node.text == "&&" || node.text == "||"); }

/// A test of what kind a value is. The side that does not run may make no sense for that value.
bool tests_type(const Node& node) {
  return node.text == "typeof" || node.text == "instanceof" || node.text == "isArray" || node.is("null") ||
         syntax::is_global(node, "undefined");
}

}  // namespace

Value Lowerer::evaluate(const Node& node) {
  spend(node);
  if (++expression_depth_ > max_expression_depth)
    refuse(node.span, fmt::format("expressions and calls nest more than {} deep here", max_expression_depth),
           "name some parts with variables");
  Value value = [&]() -> Value {
    if (const auto& tested = frames_.back().evaluated; tested.contains(&node)) return tested.at(&node);
    switch (node.kind) {
      case Kind::number: return scalar(ir::number(node.number));
      case Kind::boolean: return scalar(ir::boolean(node.number != 0));
      case Kind::string: return string(node.text);
      case Kind::identifier: return scope().has(node) ? scope().read(node) : outer_.read(node);
      case Kind::this_: return this_value(node);
      case Kind::array: return array_literal(node);
      case Kind::object: return object_literal(node);
      case Kind::function: return scope().close_over(script::function_name(node), node);
      case Kind::member: return memory_.fetch(place(node), node.span);
      case Kind::index: {
        Value element = place(node);
        if (auto other = node.span.known() ? memory_.read_as_gpujs(element, site(node)) : std::nullopt) return *other;
        return memory_.fetch(std::move(element), node.span);
      }
      case Kind::call: return call(node);
      case Kind::new_: return new_value(node);
      case Kind::unary: return unary(node);
      case Kind::update: return update(node, true);
      case Kind::binary: return binary_chain(node, false);
      case Kind::assign: return assignment(node, true);
      case Kind::conditional: return conditional(node);
      case Kind::sequence:
        std::for_each(node.children.begin(), node.children.end() - 1, [&](const Node* part) { discard(*part); });
        return evaluate(*node.children.back());
      default: break;
    }
    if (node.is("null")) return memory_.null();
    if (node.is(syntax::form::bigint)) return bigint_literal(node);
    if (node.is(syntax::form::optional_chain)) return optional_chain(node[0]);
    if (node.is(syntax::form::template_string)) return concatenate(data_list(node, 0), node);
    if (node.is(syntax::form::class_expression)) return define_class(node);
    refuse_unsupported(node);
  }();
  --expression_depth_;
  note_progress();
  return value;
}

Value Lowerer::data(const Node& node, bool is_for_helper) {
  Value value = evaluate(node);
  if (category_of(value) != Category::builtin) return value;
  const std::string& name = value.as<Builtin>()->name;
  if (is_for_helper && (name == "this" || name == "this.constants")) return value;
  return Inputs::is_grid(name) ? Value(inputs_.whole_grid(name, node.span)) : as_scalar(value, node.span);
}

std::vector<Value> Lowerer::data_list(const Node& parent, std::size_t first, bool is_for_helper,
                                      const std::function<Value(Value)>& condense) {
  std::vector<Memory::Operand> operands;
  for (const Node* node : std::span(parent.children).subspan(first)) {
    if (node == nullptr || node->kind != Kind::spread) {
      operands.push_back({node != nullptr ? data(*node, is_for_helper) : undefined(), memory_.mark(),
                          site(node != nullptr ? *node : parent)});
      continue;
    }
    Value list = iterable((*node)[0]);
    if (list.is<View>() && list.as<View>()->array->is_iterator)
      list = call_prelude(Prelude::arrays, "from", {undefined(), list}, *node);
    std::vector<Value> items = condense && !memory_.is_short(list) ? ir::list_of<Value>(condense(std::move(list)))
                                                                   : memory_.elements(std::move(list), node->span);
    for (Value& item : items) operands.push_back({std::move(item), memory_.mark(), site(*node)});
  }
  return memory_.as_at(std::move(operands));
}

void Lowerer::discard(const Node& node) {
  const auto when = [&](Expr test, const Node& yes, const Node* no) {
    if (const auto holds = decided(node[0], test)) return *holds ? discard(yes) : no != nullptr ? discard(*no) : void();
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

std::optional<bool> Lowerer::decided(const Node& test, const Expr& condition) {
  const auto known = memory_.constant_value(condition);
  if (!known || !(frames_.back().is_specialised || syntax::any_node(test, tests_type))) return std::nullopt;
  return *known != 0;
}

Value Lowerer::conditional(const Node& node) {
  Expr test = condition(node[0]);
  if (const auto holds = decided(node[0], test)) return data(node[*holds ? 1 : 2]);
  return choose(memory_, site(node), std::move(test), lazy(node[1]), lazy(node[2]));
}

Value Lowerer::type_of(const Node& node) {
  const Value value = memory_.hold(evaluate(node[0]), site(node), "typed");
  const auto name = [&](const char* type) { return string(type).expr; };
  Expr type = Memory::select_among(value, [&](const Value& option) {
    const Category category = category_of(option);
    if (category == Category::function || category == Category::bigint)
      return name(category == Category::function ? "function" : "bigint");
    const auto has = [&](Tag tag) { return memory_.has_tag(option, tag, node.span); };
    Expr found = name(option.is<Scalar>() ? "number" : "object");
    if (option.is<Scalar>())
      found = ir::select(is_boolean(module_, *option.as<Scalar>(), node.span), name("boolean"), found);
    found = ir::select(has(Tag::null), name("object"), ir::select(has(Tag::string), name("string"), found));
    return ir::select(has(Tag::undefined), name("undefined"), found);
  });
  return tagged(std::move(type), Tag::string);
}

Value Lowerer::unary(const Node& node) {
  if (node.text == "typeof") return type_of(node);
  if (node.text == "delete") refuse(node.span, "delete is not supported in a kernel", "assign undefined or null");
  if (node.text == "!") return scalar(!condition(node[0]));
  if (node.text == "void") {
    discard(node[0]);
    return undefined();
  }
  Value given = evaluate(node[0]);
  if (category_of(given) == Category::bigint && node.text != "+")
    return call_prelude(Prelude::bigints, node.text == "-" ? "negate" : "not", {given}, node);
  Expr operand = to_number(std::move(given), node[0].span);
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
    if (is_and_or(link) && left.is<Scalar>()) {
      // Where the left side decides, the right may make no sense.
      const auto holds = decided(link[0], memory_.to_boolean(left, link.span));
      if (holds == (link.text == "||")) continue;
    }
    if (is_and_or(link) || link.text == "??") {
      left = logical(memory_, site(link), link.text, std::move(left), [&] { return operand(link[1]); });
    } else {
      const Memory::Mark mark = memory_.mark();
      Value right = data(link[1]);
      left = operate(link.text, memory_.as_at(std::move(left), mark, site(link)), std::move(right), link);
    }
    if (i % longest_chain == longest_chain - 1) left = memory_.hold(std::move(left), site(link), "partial");
  }
  return left;
}

Value Lowerer::operate(std::string_view op, Value left, Value right, const Node& node) {
  if (op == "instanceof") return instance_of(left, right, node);
  const auto either_is = [&](Category category) {
    return category_of(left) == category || category_of(right) == category;
  };
  if (op == "+" && either_is(Category::string))
    return concatenate(ir::list_of<Value>(std::move(left), std::move(right)), node);
  if (either_is(Category::bigint) && !left.is_absent() && !right.is_absent())
    return operate_on_bigints(op, std::move(left), std::move(right), node);
  return binary(memory_, op, std::move(left), std::move(right), node);
}

Value Lowerer::array_literal(const Node& node) {
  std::optional<Value> copy;
  const auto copy_whole = [&](Value list) {
    copy = call_prelude(Prelude::arrays, "from", ir::list_of<Value>(undefined(), std::move(list)), node);
    return Value{undefined()};
  };
  std::vector<Value> items = node.children.size() == 1 ? data_list(node, 0, false, copy_whole) : data_list(node, 0);
  if (std::ranges::count(node.children, nullptr) != 0) memory_.inference.learn({Finding::holes, site(node)});
  return copy ? std::move(*copy) : literal_of(Tuple{std::move(items)}, site(node));
}

}  // namespace kernelc::lower
