// Lowerer: the arrays that `new` makes, and the few methods of an array that a kernel may call.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lower/lowerer.hpp"

namespace kernelc::lower {

Value Lowerer::call_method(Value object, const Node& node) {
  const std::string& name = node[0].text;
  if (memory_.guess_again(object)) return undefined();
  const bool is_array = describe(object) == "an array";
  if (is_array && name == "slice" && node.children.size() == 1) {
    const bool has_cells = object.kind == Value::Kind::array && object.children.front().kind == Value::Kind::cell;
    if (const TypedArray* type = has_cells ? object.children.front().store->typed : nullptr)
      return typed_copy(*type, std::move(object), node);
    return {
        .kind = Value::Kind::tuple, .children = memory_.elements(std::move(object), node.span), .literal = site(node)};
  }
  if (is_array && name == "fill" && node.children.size() == 2) {
    Value list = memory_.hold(std::move(object), site(node[0]), "filled");
    const Value value = memory_.hold(data(node[1]), site(node), "value");
    code_.count("i", ir::number(0), memory_.length(list, node.span), 1,
                [&](const Expr& i) { memory_.assign(memory_.at(list, i, node.span), value, site(node), node.span); });
    return list;
  }
  if (is_array && (name == "slice" || name == "fill")) {
    refuse(node.span, fmt::format("in a kernel, '{}' works only on a whole array", name),
           "for a part of one, write a for loop");
  }
  constexpr std::array growing{"push", "pop", "shift", "unshift", "splice", "concat"};
  if (is_array && std::ranges::count(growing, name) != 0) {
    refuse(node.span, fmt::format("'{}' would make an array grow or shrink, and its length is fixed", name),
           "make it large enough, as in new Array(8).fill(0), and keep a count");
  }
  refuse(node[0].span, fmt::format("{} has no method '{}' in a kernel", describe(object), name),
         is_array                               ? "write a for loop"
         : object.kind == Value::Kind::function ? "call it by name; a helper has the kernel's this"
                                                : "");
}

Value Lowerer::typed_copy(const TypedArray& type, Value list, const Node& node) {
  std::vector<Value> items = memory_.elements(std::move(list), node.span);
  if (items.empty()) refuse(node.span, "a local array needs at least one element");
  Value array = memory_.new_array(static_cast<int>(items.size()), &type, scalar(ir::number(0)), site(node));
  for (std::size_t i = 0; i < items.size(); ++i) {
    memory_.assign(memory_.at(array, ir::number(static_cast<double>(i)), node.span), std::move(items[i]), site(node),
                   node.span);
  }
  return array;
}

Value Lowerer::construct(const Node& node, std::optional<Value> filling) {
  const bool is_global = node[0].kind == Kind::identifier && node[0].binding == nullptr;
  const TypedArray* type = typed_array_named(node[0].text);
  if (!is_global || (type == nullptr && node[0].text != "Array")) {
    refuse(node.span, fmt::format("'new {}' is not supported in a kernel", text_of(node[0])),
           "new makes only local arrays, as in new Float32Array(8); for an object, write a literal");
  }
  std::vector<Value> arguments = evaluate_all(node, 1);
  if (type == nullptr && arguments.size() != 1)
    return {.kind = Value::Kind::tuple, .children = std::move(arguments), .literal = site(node)};
  if (arguments.size() != 1)
    refuse(node.span, "a typed array takes one argument here: its length, or an array of its values");

  if (type != nullptr && arguments.front().is_aggregate()) return typed_copy(*type, std::move(arguments.front()), node);
  const auto length = memory_.constant_value(memory_.to_number(std::move(arguments.front()), node.span));
  if (!length) {
    refuse(node[1].span, "this array's length is known only at run time, and a local array's must be fixed",
           "use a number or a constant, large enough for every run");
  }
  if (*length != std::floor(*length) || *length < 1 || *length > max_local_elements) {
    refuse(node[1].span,
           fmt::format("a local array's length is a whole number from 1 to the limit of {}, not {}", max_local_elements,
                       *length),
           *length > 1 ? "pass large data as an argument" : "");
  }
  Value first = filling ? std::move(*filling) : type != nullptr ? scalar(ir::number(0)) : undefined();
  if (!first.is_aggregate()) return memory_.new_array(static_cast<int>(*length), type, std::move(first), site(node));
  const Value shared = memory_.hold(std::move(first), site(node[0]), "element");
  return {.kind = Value::Kind::tuple,
          .children = std::vector(static_cast<std::size_t>(*length), shared),
          .literal = site(node)};
}

}  // namespace kernelc::lower
