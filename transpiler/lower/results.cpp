// Lowerer: what a kernel gives back. Returned values, colours and a kernel map's parts.
//
// The returned outputs come first in Module::results, and a `return` of the kernel carries all their components, end to
// end, or nothing for undefined. The returns pass stores them.
#include <fmt/format.h>

#include <algorithm>

#include "ir/walk.hpp"
#include "lower/lowerer.hpp"
#include "lower/typed_arrays.hpp"

namespace kernelc::lower {
namespace {

/// The numbers pass widens a default of f32 where that could round a whole number.
Element result_element(const ir::Module& module) {
  const Element asked = module.signature.result.value_or(module.real() == Type::f32 ? Element::f32 : Element::f64);
  return info(asked).is_integer && asked != Element::u32 ? Element::i32 : asked;
}

/// The value that an element of the type that was asked for would hold.
Expr as_result(Expr number, ir::Builder& code) {
  const Element asked = code.module.signature.result.value_or(Element::f32);
  if (asked == Element::i53) return rounded(Op::trunc, std::move(number), {});
  if (!info(asked).is_integer) return number;
  number = truncated(std::move(number));
  return info(asked).bytes < 4 ? stored_in({.element = asked}, std::move(number), code) : number;
}

}  // namespace

Lowerer::NamedOutput Lowerer::output_of(std::string name, Value value, Span span) {
  NamedOutput output{.name = std::move(name), .is_vector = value.is_aggregate()};
  const auto add = [&](Value component) {
    output.components.push_back(as_result(memory_.to_number(std::move(component), span), code_));
  };
  if (!output.is_vector) {
    add(std::move(value));
    return output;
  }
  if (describe(value) != "an array")
    refuse(span, "an output cannot hold an object", "return one object whose fields are numbers or arrays");
  std::vector<Value> items = memory_.elements(std::move(value), span);
  if (items.size() < 2 || items.size() > max_short_axis) {
    refuse(span, fmt::format("a result array has 2 to {} numbers, and this has {}", max_short_axis, items.size()),
           "give the grid another axis for a longer result");
  }
  for (Value& item : items) {
    if (item.is_aggregate()) refuse(span, "a result array holds numbers, not arrays or objects", "flatten it");
    add(std::move(item));
  }
  return output;
}

ir::Variable* Lowerer::result_variable(const NamedOutput& output, Element element, Span span) {
  std::vector<Output>& outputs = module_.reflection.outputs;
  const int components = element == Element::unorm8 ? 4
                         : output.is_vector         ? static_cast<int>(output.components.size())
                                                    : 0;
  const auto known = std::ranges::find(outputs, output.name, &Output::name);
  if (known != outputs.end()) {
    const auto words = [](int count) { return count == 0 ? "a number" : fmt::format("an array of {}", count); };
    if (known->components != components) {
      refuse(span,
             fmt::format("'{}' is {} here, and {} elsewhere", output.name, words(components), words(known->components)),
             "every thread's result has one shape");
    }
    return module_.results.at(known - outputs.begin());
  }

  outputs.push_back({output.name, element, components});
  module_.results.push_back(
      module_.add_variable(output.name == "result" ? "kernelResult" : "kernelResult_" + output.name, Type::number,
                           output.is_vector ? std::vector{components} : std::vector<int>{}, ir::Storage::result));
  module_.results.back()->is_mutable = true;
  return module_.results.back();
}

void Lowerer::return_from_kernel(Value value, const Node& node) {
  if (value.is_undefined || lessons_.is_graphical) return code_.give();
  if (value.kind == Value::Kind::choice) value = memory_.hold(std::move(value), site(node), "result");
  if (!first_result_) first_result_ = value;
  memory_.guess_alike(*first_result_, value);
  std::vector<NamedOutput> outputs;
  if (describe(value) == "an object") {
    const Value* sample = &value;
    while (sample->kind == Value::Kind::choice) sample = &first_defined(*sample);
    if (sample->keys.empty()) refuse(node.span, "this object has no fields, so the kernel would have no output");
    for (const std::string& key : sample->keys) {
      outputs.push_back(output_of(
          key, value.literal ? *value.field(key) : memory_.fetch(memory_.field(value, key, node.span), node.span),
          node.span));
    }
  } else {
    outputs.push_back(output_of("result", std::move(value), node.span));
  }
  if (returned_.empty()) returned_ = outputs;
  Expr all{.op = Op::array, .type = Type::number, .span = node.span};
  for (const NamedOutput& expected : returned_) {
    const auto output = std::ranges::find(outputs, expected.name, &NamedOutput::name);
    if (output == outputs.end() || outputs.size() != returned_.size()) {
      refuse(node.span, "this result has other fields than an earlier one", "every thread's result has one shape");
    }
    result_variable(*output, result_element(module_), node.span);
    std::ranges::move(output->components, std::back_inserter(all.args));
  }
  code_.give(std::move(all));
  code_.block().back().span = node.span;
}

void Lowerer::record_part(const script::KernelDefinition::Part& part, const Value& value, Span span) {
  NamedOutput output = output_of(part.name, value, span);
  ir::Variable* variable = result_variable(output, result_element(module_), span);
  for (std::size_t i = 0; i < output.components.size(); ++i) {
    code_.add(
        ir::assignment(read(variable, output.is_vector ? ir::list(ir::number(static_cast<double>(i))) : ir::list()),
                       std::move(output.components[i]), span));
  }
}

void Lowerer::set_color(std::vector<Value> arguments, const Node& node) {
  lessons_.is_new = lessons_.is_new || (!lessons_.is_graphical && (!returned_.empty() || !errors_.empty()));
  lessons_.is_graphical = true;
  if (arguments.size() == 1) {
    if (memory_.guess_again(arguments.front(), 4)) return;
    if (arguments.front().is_aggregate()) arguments = memory_.elements(Value(arguments.front()), node.span);
  }
  if (arguments.size() != 3 && arguments.size() != 4) {
    refuse(node.span, "this.color takes red, green, blue and perhaps alpha, or an array of those");
  }
  if (arguments.size() == 4 && arguments.back().is_undefined) arguments.pop_back();
  if (arguments.size() == 3) arguments.push_back(scalar(ir::number(1)));
  std::vector<Expr> channels;
  channels.reserve(arguments.size());
  for (Value& argument : arguments) channels.push_back(memory_.to_number(std::move(argument), node.span));
  code_.add(ir::assignment(read(result_variable({.name = "result"}, Element::unorm8, node.span)),
                           ir::make(Op::pack_color, Type::number, std::move(channels), node.span), node.span));
}

void Lowerer::finish_results() {
  const auto& parts = program_.definition(entry_).parts;
  std::vector<Output>& outputs = module_.reflection.outputs;
  const auto ensure = [&](const std::string& name, Element element) {
    if (std::ranges::count(outputs, name, &Output::name) == 0) result_variable({.name = name}, element, module_.span);
  };
  if (lessons_.is_graphical) {
    ensure("result", Element::unorm8);
  } else if (returned_.empty() && (lessons_.atomic_inputs.empty() || !parts.empty())) {
    returned_.push_back({.name = "result"});
    ensure("result", result_element(module_));
  }
  for (const auto& part : parts) ensure(part.name, result_element(module_));

  std::vector<std::string> order;
  for (const NamedOutput& output : returned_) order.push_back(output.name);
  if (lessons_.is_graphical) order.emplace_back("result");
  for (const auto& part : parts) {
    if (std::ranges::count(order, part.name) != 0)
      refuse(part.function->span, fmt::format("two outputs are called '{}'", part.name));
    order.push_back(part.name);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto at = std::ranges::find(outputs, order[i], &Output::name) - outputs.begin();
    std::swap(outputs[i], outputs[at]);
    std::swap(module_.results[i], module_.results[at]);
  }
  module_.returned_outputs = returned_.size();
}

}  // namespace kernelc::lower
