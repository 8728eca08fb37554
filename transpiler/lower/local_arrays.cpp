// Lowerer: `new`, and the arrays that it makes.
#include "lower/lowerer.hpp"

namespace kernelc::lower {

Value Lowerer::new_value(const Node& node) {
  Value kind = evaluate(node[0]);
  if (const auto* builtin = kind.as<Builtin>()) {
    const std::string& name = builtin->name;
    if (name == "Array" || name == "ArrayBuffer" || script::typed_array_named(name) != nullptr)
      return new_array(name, {}, data_list(node, 1), node);
  }
  kind = memory_.require_present(std::move(kind), "an instance", true, node.span);
  if (any_option(kind, std::not_fn(&Value::is<Callable>))) {
    refuse(node.span, fmt::format("'new {}' is not supported in a kernel", module_.sources.text(node[0].span)),
           "new makes arrays, as in new Float32Array(8), and objects of your own classes");
  }
  memory_.settle_all(kind, "which");
  std::vector<Value> arguments = data_list(node, 1, true);
  for (Value& argument : arguments) {
    if (kind.is<Choice>()) argument = memory_.hold(std::move(argument), fresh_site(node), "argument");
  }
  return dispatch(
      std::move(kind), node, [](const Value& option) { return *option.as<Callable>(); },
      [&](const Value& /*same*/, const std::optional<Callable>& definition) {
        return instantiate(*definition, arguments, node);
      });
}

Value Lowerer::typed_copy(const TypedArray& type, Value list, const Node& node) {
  if (!memory_.is_short(list))
    return call_prelude(Prelude::arrays, "from", {Builtin{std::string(type.name)}, std::move(list)}, node);
  std::vector<Value> items = memory_.elements(std::move(list), node.span);
  if (items.empty()) refuse(node.span, "a typed array needs at least one element");
  Value array = memory_.new_array(static_cast<int>(items.size()), &type, scalar(ir::number(0)), site(node));
  for (int i = 0; i < std::ssize(items); ++i)
    memory_.assign(memory_.at(array, ir::number(i), node.span), std::move(items[i]), site(node));
  return array;
}

Value Lowerer::new_array(const std::string& name, std::optional<Value> filling, std::vector<Value> arguments,
                         const Node& node) {
  const TypedArray* type = script::typed_array_named(name);
  if (name == "Array" && arguments.size() != 1) return literal_of(Tuple{std::move(arguments)}, site(node));
  if (arguments.size() != 1)
    refuse(node.span, "a typed array takes one argument here: its length, an array of its values, or a buffer");
  if (type != nullptr && arguments.front().is_aggregate()) {
    if (auto view = memory_.view_of_buffer(arguments.front(), *type, node.span)) return *view;
    return typed_copy(*type, std::move(arguments.front()), node);
  }

  const Span span = node.children.size() > 1 ? node[1].span : node.span;
  const Expr size = to_number(std::move(arguments.front()), node.span);
  const auto length = memory_.assumed_value(size, ir::infinity);
  if (length && (*length != std::floor(*length) || *length < 0 || *length > max_local_elements)) {
    refuse(span,
           fmt::format("a local array's length is a whole number from 0 to the limit of {}, not {}", max_local_elements,
                       *length),
           *length > 1 ? "pass large data as an argument" : "");
  }
  if (name == "ArrayBuffer") {
    if (!length) refuse(span, "a buffer's length must be known before the run", "use a number or a constant");
    return memory_.new_buffer(*length, site(node));
  }
  if (type == nullptr && !filling) memory_.inference.learn({Finding::holes, site(node)});
  Value first = std::move(filling).value_or(type != nullptr ? scalar(ir::number(0)) : undefined());
  if (length > 0 && first.is<Scalar>())
    return memory_.with_room(memory_.new_array(static_cast<int>(*length), type, *first.as<Scalar>(), site(node)),
                             site(node));
  first = memory_.hold(std::move(first), site(node[0]), "element");
  if (length) return literal_of(Tuple{std::vector(static_cast<std::size_t>(*length), first)}, site(node));

  // The length is known only at run time, so the array has the kernel's capacity.
  const Expr count = memory_.settle(size, "length");
  fail_if(code_, !(count >= 0) || !arithmetic(Op::is_integer, count), span,
          "an array's length must be a whole number, and not negative", "round it, as in Math.max(Math.floor(n), 0)");
  Value list = memory_.new_list(type != nullptr ? cell_of({.typed = type}) : first, std::nullopt, site(node));
  memory_.set_count(list, ir::maximum(arithmetic(Op::to_int32, ir::minimum(count, ir::i32_max)), 0), span);
  const Value& room = list.as<List>()->room();
  code_.count("i", ir::number(0), memory_.length(room, span), 1,
              [&](const Expr& i) { memory_.assign(memory_.at(room, i, span), first, site(node)); });
  return list;
}

}  // namespace kernelc::lower
