// The arrays that `new` makes, and the few methods of an array that a kernel may call.
#include "lower/library.hpp"

namespace kernelc::lower {
namespace {

Value typed_copy(Memory& memory, const TypedArray& type, Value list, Site site) {
  const Span span = site.node->span;
  std::vector<Value> items = memory.elements(std::move(list), span);
  if (items.empty()) refuse(span, "a local array needs at least one element");
  Value array = memory.new_array(static_cast<int>(items.size()), &type, scalar(ir::number(0)), site);
  for (int i = 0; i < std::ssize(items); ++i)
    memory.assign(memory.at(array, ir::number(i), span), std::move(items[i]), site);
  return array;
}

}  // namespace

Value call_method(Memory& memory, Value object, const Arguments& arguments, Site call) {
  const Node& node = *call.node;
  const std::string& name = node[0].text;
  if (memory.inference.guess_array(object)) return undefined();
  const std::string no_method = fmt::format("{} has no method '{}' in a kernel", describe(object), name);
  if (category_of(object) != Category::array)
    refuse(node[0].span, no_method, object.is<Callable>() ? "call it by name; a helper has the kernel's this" : "");
  if (name == "slice" && node.children.size() == 1) {
    const Cell* cell = object.is<Array>() ? object.parts().front().as<Cell>() : nullptr;
    if (cell != nullptr && cell->store->typed != nullptr) return typed_copy(memory, *cell->store->typed, object, call);
    return literal_of(Tuple{memory.elements(std::move(object), node.span)}, call);
  }
  if (name == "fill" && node.children.size() == 2 && node[1].kind != Kind::spread) {
    Value list = memory.hold(std::move(object), {call.path, &node[0]}, "filled");
    const Value value = memory.hold(arguments().front(), call, "value");
    memory.code.count("i", ir::number(0), memory.length(list, node.span), 1,
                      [&](const Expr& i) { memory.assign(memory.at(list, i, node.span), value, call); });
    return list;
  }
  if (name == "slice" || name == "fill") {
    refuse(node.span, fmt::format("in a kernel, '{}' works only on a whole array", name),
           "for a part of one, write a for loop");
  }
  constexpr std::array growing{"push", "pop", "shift", "unshift", "splice", "concat"};
  if (std::ranges::count(growing, name) == 0) refuse(node[0].span, no_method, "write a for loop");
  refuse(node.span, fmt::format("'{}' would make an array grow or shrink, and its length is fixed", name),
         "make it large enough, as in new Array(8).fill(0), and keep a count");
}

Value construct(Memory& memory, Site call, std::optional<Value> filling, const Arguments& arguments) {
  const Node& node = *call.node;
  const bool is_global = node[0].kind == Kind::identifier && node[0].binding == nullptr;
  const TypedArray* type = script::typed_array_named(node[0].text);
  if (!is_global || (type == nullptr && node[0].text != "Array")) {
    refuse(node.span, fmt::format("'new {}' is not supported in a kernel", memory.module.sources.text(node[0].span)),
           "new makes only local arrays, as in new Float32Array(8); for an object, write a literal");
  }
  std::vector<Value> given = arguments();
  if (type == nullptr && given.size() != 1) return literal_of(Tuple{std::move(given)}, call);
  if (given.size() != 1)
    refuse(node.span, "a typed array takes one argument here: its length, or an array of its values");

  if (type != nullptr && given.front().is_aggregate()) return typed_copy(memory, *type, std::move(given.front()), call);
  const auto length = memory.constant_value(to_number(std::move(given.front()), node.span));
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
  Value first = std::move(filling).value_or(type != nullptr ? scalar(ir::number(0)) : undefined());
  if (const auto* number = first.as<Scalar>()) return memory.new_array(static_cast<int>(*length), type, *number, call);
  const Value shared = memory.hold(std::move(first), {call.path, &node[0]}, "element");
  return literal_of(Tuple{std::vector(static_cast<std::size_t>(*length), shared)}, call);
}

}  // namespace kernelc::lower
