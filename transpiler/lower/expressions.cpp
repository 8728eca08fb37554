// Lowerer: expressions, in JavaScript's order.
//
// An expression is lowered to a pure IR expression, and its effects to statements ahead of it. So when a later operand
// has effects, an earlier one may have to be saved first: that is Memory::protect().
#include <fmt/format.h>

#include <algorithm>

#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

/// Counts nested expressions across calls, which bounds the stack of every later pass.
constexpr int max_depth = 600;

}  // namespace

Value Lowerer::evaluate(const Node& node) {
  spend(node);
  if (++depth_ > max_depth)
    refuse(node.span, fmt::format("expressions and calls nest more than {} deep here", max_depth),
           "name some parts with variables");
  Value value = [&]() -> Value {
    switch (node.kind) {
      case Kind::number: return scalar(ir::number(node.number));
      case Kind::boolean: return scalar(ir::boolean(node.number != 0));
      case Kind::identifier: return identifier(node);
      case Kind::this_: return this_value(node);
      case Kind::array: return array_literal(node);
      case Kind::object: return object_literal(node);
      case Kind::function:
        return {
            .kind = Value::Kind::function, .function = &node, .name = node.text.empty() ? unnamed_function : node.text};
      case Kind::member:
      case Kind::index: return element(node);
      case Kind::call: return call(node);
      case Kind::new_: return construct(node);
      case Kind::unary: return unary(node);
      case Kind::update: return update(node, true);
      case Kind::binary: return binary_chain(node);
      case Kind::assign: return assignment(node, true);
      case Kind::conditional:
        return choose(
            condition(node[0]), [&] { return data(node[1]); }, [&] { return data(node[2]); }, node);
      case Kind::sequence:
        std::for_each(node.children.begin(), node.children.end() - 1, [&](const Node* part) { discard(*part); });
        return evaluate(*node.children.back());
      default: refuse_unsupported(node);
    }
  }();
  --depth_;
  return value;
}

Value Lowerer::data(const Node& node) { return as_data(evaluate(node), node); }

Value Lowerer::argument(const Node& node) {
  Value value = evaluate(node);
  if (value.kind == Value::Kind::builtin && (value.name == "this" || value.name == "this.constants")) return value;
  return as_data(std::move(value), node);
}

Value Lowerer::as_data(Value value, const Node& node) {
  if (value.kind == Value::Kind::function) refuse_function_value(value, node.span);
  if (value.kind != Value::Kind::builtin) return value;
  if (value.name != "this.thread" && value.name != "this.output") memory_.to_number(value, node.span);
  Value record{.kind = Value::Kind::record, .keys = {"x", "y", "z"}, .name = value.name};
  has_used_whole_grid_ = true;
  for (const std::string& key : record.keys) {
    const bool exists = key[0] - 'x' < module_.reflection.grid_rank;
    record.children.push_back(exists ? grid_value(value.name, key, node)
                                     : scalar(ir::number(value.name == "this.thread" ? 0 : 1)));
  }
  return record;
}

void Lowerer::discard(const Node& node) {
  const auto when = [&](Expr test, const Node* yes, const Node* no) {
    const auto effects = [&](const Node* arm) {
      return code_.collect([&] { arm == nullptr ? void() : discard(*arm); });
    };
    ir::Block first = effects(yes);
    code_.add(ir::branch(std::move(test), std::move(first), effects(no), node.span));
  };
  if (node.kind == Kind::assign) {
    assignment(node, false);
  } else if (node.kind == Kind::update) {
    update(node, false);
  } else if (node.kind == Kind::sequence) {
    for (const Node* part : node.children) discard(*part);
  } else if (node.kind == Kind::conditional) {
    when(condition(node[0]), &node[1], &node[2]);
  } else if (node.kind == Kind::binary && (node.text == "&&" || node.text == "||")) {
    when(node.text == "&&" ? condition(node[0]) : !condition(node[0]), &node[1], nullptr);
  } else {
    evaluate(node);
  }
}

Expr Lowerer::number(const Node& node) { return memory_.to_number(evaluate(node), node.span); }

Expr Lowerer::condition(const Node& node) {
  const auto is_logical = [](const Node& n) { return n.kind == Kind::binary && (n.text == "&&" || n.text == "||"); };
  if (!is_logical(node)) return memory_.to_boolean(data(node), node.span);
  std::vector<const Node*> chain{&node};
  while (is_logical((*chain.back())[0])) chain.push_back(chain.back()->children[0]);
  Value result = scalar(condition((*chain.back())[0]));
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    result = logical((*link)->text, std::move(result), [&] { return scalar(condition((**link)[1])); }, **link);
    if ((link - chain.rbegin()) % longest_chain == longest_chain - 1)
      result = memory_.hold(std::move(result), site(**link), "partial");
  }
  return std::move(result.expr);
}

std::vector<Value> Lowerer::evaluate_all(const Node& parent, std::size_t first, Evaluator each) {
  std::vector<Value> values;
  std::vector<Memory::Operand> operands;
  for (std::size_t i = first; i < parent.children.size(); ++i) {
    const Node* node = parent.children[i];
    if (node == nullptr) {
      values.push_back(undefined());
    } else if (node->kind == Kind::spread) {
      std::ranges::move(memory_.elements(data((*node)[0]), node->span), std::back_inserter(values));
    } else {
      values.push_back((this->*each)(*node));
    }
    operands.resize(values.size(), {nullptr, memory_.mark(), site(node != nullptr ? *node : parent)});
  }
  for (std::size_t i = 0; i < values.size(); ++i) operands[i].value = &values[i];
  memory_.protect(operands);
  return values;
}

bool Lowerer::is_outer_path(const Node& node) const {
  if (node.kind == Kind::member) return is_outer_path(node[0]);
  return node.kind == Kind::identifier && node.binding != nullptr && !locals_.contains(node.binding);
}

Value Lowerer::place(const Node& node) {
  if (node.kind == Kind::member) {
    if (is_outer_path(node)) {
      // A module or an object of helpers is not a value, but its members may be.
      const auto outer = program_.outer(entry_, node, module_.signature);
      if (outer && !std::holds_alternative<script::NotConstant>(*outer))
        return outer_value(*outer, node.text, node, "");
    }
    return member(evaluate(node[0]), node.text, node);
  }
  Value object = evaluate(node[0]);
  if (node[1].kind == Kind::string) return member(std::move(object), node[1].text, node);
  const Memory::Mark mark = memory_.mark();
  Value key = evaluate(node[1]);
  if (key.is_boolean.is(1)) {
    refuse(node[1].span, "a boolean is not an index: JavaScript would look for a property named 'true' or 'false'",
           "write test ? 1 : 0");
  }
  Expr index = truncated(memory_.to_number(std::move(key), node[1].span));
  memory_.protect(object, mark, site(node));
  return memory_.at(std::move(object), std::move(index), node.span);
}

Value Lowerer::member(Value object, const std::string& key, const Node& node) {
  if (object.kind == Value::Kind::builtin) return builtin_member(object.name, key, node);
  // A helper that was given this.thread uses the grid's axes as the kernel itself would.
  if (object.kind == Value::Kind::record && !object.name.empty()) grid_value(object.name, key, node);
  return memory_.field(std::move(object), key, node.span);
}

Value Lowerer::array_literal(const Node& node) {
  return {.kind = Value::Kind::tuple, .children = evaluate_all(node, 0), .literal = site(node)};
}

Value Lowerer::object_literal(const Node& node) {
  Value record{.kind = Value::Kind::record, .literal = site(node)};
  std::vector<Memory::Operand> operands;
  const auto add = [&](const std::string& key, Value value) {
    record.keys.push_back(key);
    record.children.push_back(std::move(value));
  };
  for (const Node* property : node.children) {
    if (property->kind == Kind::spread) {
      const Value source = memory_.hold(data((*property)[0]), site(*property), "object");
      if (source.kind != Value::Kind::record)
        refuse(property->span, "only a plain object can be spread here", "name each field");
      for (const std::string& key : source.keys) add(key, memory_.fetch(*source.field(key), property->span));
    } else if (property->kind != Kind::property) {
      refuse_unsupported(*property);
    } else if (property->children.size() > 1 && property->children[1] != nullptr) {
      refuse(property->span, "an object's fields are fixed, so a name cannot be computed", "use an array");
    } else {
      add(property->text, data((*property)[0]));
    }
    operands.resize(record.children.size(), {nullptr, memory_.mark(), site(node)});
  }
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i].value = &record.children[i];
  memory_.protect(operands);
  // A repeated key keeps its first position and its last value.
  for (std::ptrdiff_t i = std::ssize(record.keys) - 1; i > 0; --i) {
    const auto earlier =
        std::find(std::make_reverse_iterator(record.keys.begin() + i), record.keys.rend(), record.keys[i]);
    if (earlier == record.keys.rend()) continue;
    record.children[record.keys.rend() - earlier - 1] = std::move(record.children[i]);
    record.children.erase(record.children.begin() + i);
    record.keys.erase(record.keys.begin() + i);
  }
  return record;
}

Value Lowerer::choose(Expr test, const std::function<Value()>& yes, const std::function<Value()>& no,
                      const Node& node) {
  std::array<Value, 2> values;
  std::array blocks{code_.collect([&] { values[0] = yes(); }), code_.collect([&] { values[1] = no(); })};
  if (test.is_constant()) {
    const std::size_t taken = test.is(1) ? 0 : 1;
    code_.add(std::move(blocks.at(taken)));
    return std::move(values.at(taken));
  }
  const auto finish_arms = [&](const std::function<void(Value&)>& finish) {
    for (std::size_t i = 0; i < 2; ++i) ir::append(blocks.at(i), code_.collect([&] { finish(values.at(i)); }));
    code_.add(ir::branch(std::move(test), std::move(blocks[0]), std::move(blocks[1]), node.span));
  };
  if (values[0].is_aggregate() || values[1].is_aggregate()) {
    Merge merge{.name = "chosen"};
    finish_arms([&](Value& value) { memory_.merge_in(merge, std::move(value), site(node), node.span); });
    return Memory::merged(std::move(merge));
  }
  if (values[0].expr.type != values[1].expr.type) {
    for (Value& value : values) value.expr = memory_.to_number(value, node.span);
  }
  const bool same_tag = values[0].is_boolean.is_constant() && values[1].is_boolean.is(values[0].is_boolean.value);
  Value result{.is_boolean = values[0].is_boolean, .guess = std::max(values[0].guess, values[1].guess)};
  result.may_be_undefined = std::ranges::any_of(
      values, [](const Value& value) { return value.may_be_undefined || value.is_outside != nullptr; });
  if (blocks[0].empty() && blocks[1].empty()) {
    if (!same_tag) {
      test = memory_.settle(std::move(test), "test");
      result.is_boolean = ir::select(test, std::move(values[0].is_boolean), std::move(values[1].is_boolean));
    }
    result.expr = ir::select(std::move(test), std::move(values[0].expr), std::move(values[1].expr));
    return result;
  }
  result.expr = read(module_.add_variable("chosen", values[0].expr.type));
  if (!same_tag) result.is_boolean = read(module_.add_variable("chosenIsBoolean", Type::boolean));
  finish_arms([&](Value& value) {
    code_.set(result.expr, std::move(value.expr));
    if (!same_tag) code_.set(result.is_boolean, std::move(value.is_boolean));
  });
  return result;
}

}  // namespace kernelc::lower
