#include "lower/results.hpp"

#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

/// The numbers pass widens a default of f32 where that could round a whole number.
Element result_element(const ir::Module& module, const std::string& output) {
  const Element asked =
      module.signature.result_of(output).value_or(module.real() == Type::f32 ? Element::f32 : Element::f64);
  return info(asked).is_integer && asked != Element::u32 ? Element::i32 : asked;
}

/// The value that an element of the type that was asked for would hold.
Expr as_result(const std::string& output, Expr number, ir::Builder& code) {
  const Element asked = code.module.signature.result_of(output).value_or(Element::f32);
  if (asked == Element::i53) return rounded(Op::trunc, std::move(number), {});
  if (!info(asked).is_integer) return number;
  number = truncated(std::move(number));
  return info(asked).bytes < 4 ? to_element({.element = asked}, std::move(number), code) : number;
}

}  // namespace

Returns::Returns(Memory& memory, ir::Function& function, std::string name, Site body)
    : memory_(memory),
      function_(function),
      name_(std::move(name)),
      body_(body),
      first_own_variable_(static_cast<int>(memory.module.variable_count())),
      aggregate_(memory, function.name + "_result") {}

void Returns::add(Value value, Site site) {
  const Span span = site.node->span;
  const bool is_merged = value.is_reference() || value.is_absent();
  if (value.is_reference() ? scalar_.has_value() : !is_merged && aggregate_.has_reference()) {
    memory_.inference.guess_alike(value, scalar_ ? *scalar_ : aggregate_.value());
    refuse(span, fmt::format("'{}' returns a number on one path and an array or object on another", name_),
           "return one shape on every path, or null for none");
  }
  is_reached_ = true;
  if (is_merged) {
    // Which kind of function this is may not be known yet, so call() completes the `return`.
    Expr pending = ir::any(Type::number);
    pending.value = static_cast<double>(pending_.size());
    pending_.push_back(value.is_absent() ? value : Value{});
    aggregate_.add(std::move(value), site);
    return memory_.code.give(std::move(pending));
  }
  if (!scalar_) scalar_ = memory_.add_cell(value, body_, function_.name + "_result");
  memory_.code.add(
      ir::statement(ir::Stmt::Kind::return_, memory_.prepare_store(*scalar_, std::move(value), span), span));
}

Value Returns::call(std::vector<Expr> arguments, Span span) {
  ir::rewrite(function_.body, [&](ir::Stmt& stmt, ir::Block& out) {
    if (stmt.kind == ir::Stmt::Kind::return_ && stmt.value.op == Op::any) {
      const Value& given = pending_.at(static_cast<std::size_t>(std::exchange(stmt.value, {}).value));
      if (scalar_ && given.is_absent()) {
        ir::append(out, memory_.code.collect([&] { stmt.value = memory_.prepare_store(*scalar_, given, span); }));
      } else if (scalar_) {
        stmt.value = ir::constant(scalar_->store->variable->type, 0);
      }
    }
    out.push_back(std::move(stmt));
  });
  if (!scalar_) {
    memory_.code.evaluate(ir::call(&function_, std::move(arguments), span));
    return aggregate_.value();
  }
  const Store& store = *scalar_->store;
  function_.result = store.variable;
  const auto is_own = [&](const ir::Variable* v) {
    return v->id >= first_own_variable_ && v->space == ir::AddressSpace::local;
  };
  function_.is_pure = !store.is_mixed() && std::ranges::all_of(ir::writes_of(function_.body), is_own);

  Expr invocation = ir::call(&function_, std::move(arguments), span);
  Scalar result =
      scalar(function_.is_pure ? std::move(invocation) : memory_.code.let("returned", std::move(invocation)));
  for (const Tag tag : all_tags) result.tags[tag] = memory_.tag_in(*scalar_, tag, span);
  result.guess = store.guess;
  return result;
}

Outputs::Outputs(Memory& memory, const script::KernelDefinition& kernel)
    : memory_(memory), module_(memory.module), kernel_(kernel) {
  if (kernel.graphical) memory.inference.learn({Finding::graphical});
}

std::vector<Expr> Outputs::components_of(const std::string& output, Value value, Span span) {
  if (category_of(value) == Category::object)
    refuse(span, "an output cannot hold an object", "return one object whose fields are numbers or arrays");
  if (category_of(value) == Category::string && output != "result") {
    refuse(span, fmt::format("the output '{}' is a string, where a number is needed", output),
           "leave that field out, or give a number for it");
  }
  const bool is_array = category_of(value) == Category::array;
  std::vector<Value> items = is_array ? memory_.elements(std::move(value), span) : ir::list_of<Value>(std::move(value));
  if (is_array && (items.size() < 2 || items.size() > max_components)) {
    refuse(span, fmt::format("a result array has 2 to {} numbers, and this has {}", max_components, items.size()),
           "give the grid another axis for a longer result");
  }
  std::vector<Expr> components;
  for (Value& item : items) {
    if (item.is_aggregate() && category_of(item) != Category::bigint)
      refuse(span, "a result array holds numbers, not arrays or objects", "flatten it");
    components.push_back(as_result(output, to_number(std::move(item), span), memory_.code));
  }
  return components;
}

std::size_t Outputs::declare(const std::string& name, std::size_t components, Span span, bool is_color) {
  std::vector<Output>& outputs = module_.reflection.outputs;
  const int length = is_color ? 4 : components > 1 ? static_cast<int>(components) : 0;
  const std::size_t index = std::ranges::find(outputs, name, &Output::name) - outputs.begin();
  if (index == outputs.size()) {
    outputs.push_back({name, is_color ? Element::unorm8 : result_element(module_, name), length});
    module_.results.push_back(
        module_.add_variable(name == "result" ? "kernelResult" : "kernelResult_" + name, Type::number,
                             components > 1 ? std::vector{length} : std::vector<int>{}, ir::AddressSpace::result));
    module_.results.back()->is_mutable = true;
  }
  if (outputs[index].components == length) return index;
  const auto words = [](int count) { return count == 0 ? "a number" : fmt::format("an array of {}", count); };
  refuse(span, fmt::format("'{}' is {} here, and {} elsewhere", name, words(length), words(outputs[index].components)),
         "every thread's result has one shape");
}

void Outputs::add_return(Value value, Site site) {
  const Span span = site.node->span;
  if (value.is_undefined() || memory_.inference.holds({Finding::graphical})) return memory_.code.give();
  if (value.is_reference()) memory_.inference.learn({Finding::returns_several});
  if (value.is_absent() && memory_.inference.holds({Finding::returns_several})) return memory_.code.give();
  if (value.is<Choice>()) value = memory_.hold(std::move(value), site, "result");
  // In place of an array or an object, null gives NaN for each number, as undefined does.
  if (value.is<Choice>() && any_option(value, [](const Value& v) { return category_of(v) == Category::null; })) {
    memory_.code.give_if(memory_.is_absent(value, span));
    value = Memory::present(std::move(value));
  }
  if (!first_result_) first_result_ = value;
  memory_.inference.guess_alike(*first_result_, value);

  const Value* sample = &value;
  while (sample->is<Choice>() && category_of(*sample) == Category::object) sample = &first_defined(*sample);
  const Record* object = category_of(*sample) == Category::object ? sample->as<Record>() : nullptr;
  std::vector<std::string> names = object != nullptr ? object->keys : std::vector<std::string>{"result"};
  std::erase_if(names,
                [&](const std::string& name) { return object != nullptr && object->class_ && name.starts_with('#'); });
  if (object != nullptr && !object->unusable.empty())
    refuse_unusable_field(object->unusable.begin()->first, object->unusable.begin()->second, span);
  if (names.empty()) refuse(span, "this object has no fields, so the kernel would have no output");
  std::map<std::string, std::vector<Expr>> outputs;
  for (const std::string& name : names) {
    if (object == nullptr) {
      outputs[name] = components_of(name, value, span);
    } else {
      outputs[name] = components_of(
          name, value.literal ? *object->field(name) : memory_.fetch(memory_.field(value, name, span), span), span);
    }
  }
  if (returned_.empty()) returned_ = names;
  if (!std::ranges::is_permutation(names, returned_))
    refuse(span, "this result has other fields than an earlier one", "every thread's result has one shape");
  Expr all{.op = Op::array, .type = Type::number, .span = span};
  for (const std::string& name : returned_) {
    declare(name, outputs[name].size(), span);
    std::ranges::move(outputs[name], std::back_inserter(all.args));
  }
  memory_.code.add(ir::statement(ir::Stmt::Kind::return_, std::move(all), span));
}

Value Outputs::record_part(const Node& helper, Value result, Site call) {
  const Span span = call.node->span;
  for (const auto& part : kernel_.parts) {
    if (part.function != &helper) continue;
    result = memory_.hold(std::move(result), call, "part");
    std::vector<Expr> components = components_of(part.name, result, span);
    ir::Variable* variable = module_.results.at(declare(part.name, components.size(), span));
    for (int i = 0; i < std::ssize(components); ++i) {
      Expr target = read(variable, components.size() > 1 ? ir::list(ir::number(i)) : ir::list());
      memory_.code.add(ir::assignment(std::move(target), std::move(components[i]), span));
    }
  }
  return result;
}

void Outputs::set_color(std::vector<Value> arguments, Span span) {
  memory_.inference.learn({Finding::graphical});
  if (arguments.size() == 1) {
    if (memory_.inference.guess_array(arguments.front(), 4)) return;
    if (arguments.front().is_aggregate()) arguments = memory_.elements(Value(arguments.front()), span);
  }
  if (arguments.size() != 3 && arguments.size() != 4)
    refuse(span, "this.color takes red, green, blue and perhaps alpha, or an array of those");
  if (arguments.size() == 4 && arguments.back().is_undefined()) arguments.pop_back();
  arguments.resize(4, scalar(ir::number(1)));
  std::vector<Expr> channels = to_numbers(arguments, span);
  ir::Variable* color = module_.results.at(declare("result", 1, span, true));
  memory_.code.add(
      ir::assignment(read(color), ir::make(Op::pack_color, Type::number, std::move(channels), span), span));
}

std::vector<std::string> Outputs::names() const {
  const bool only_changes_inputs =
      kernel_.parts.empty() && std::ranges::any_of(module_.reflection.inputs, &Input::changed);
  std::vector<std::string> names = returned_;
  if (memory_.inference.holds({Finding::graphical}) || (names.empty() && !only_changes_inputs)) names = {"result"};
  for (const auto& part : kernel_.parts) names.push_back(part.name);
  return names;
}

void Outputs::finish() {
  const bool is_graphical = memory_.inference.holds({Finding::graphical});
  const std::vector<std::string> order = names();
  module_.returned_outputs = is_graphical ? returned_.size() : order.size() - kernel_.parts.size();
  for (const auto& part : kernel_.parts) {
    if (std::ranges::count(order, part.name) > 1)
      refuse(part.function->span, fmt::format("two outputs are called '{}'", part.name));
  }
  std::vector<Output>& outputs = module_.reflection.outputs;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t index = std::ranges::find(outputs, order[i], &Output::name) - outputs.begin();
    if (index == outputs.size()) declare(order[i], 1, module_.span, is_graphical && i == 0);
    std::swap(outputs[i], outputs[index]);
    std::swap(module_.results[i], module_.results[index]);
  }
}

}  // namespace kernelc::lower
