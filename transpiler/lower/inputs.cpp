#include "lower/inputs.hpp"

#include "kernelc/wording.hpp"

namespace kernelc::lower {
namespace {

ir::Fact element_fact(const ParameterType& type) {
  const Element element = type.element;
  if (element == Element::i53 || (element == Element::f32 && type.whole_bits != 0)) {
    const double most =
        type.whole_bits != 0 && type.whole_bits <= FLT_MANT_DIG ? std::exp2(type.whole_bits) : ir::infinity;
    return {.low = -most, .high = most, .may_be_nan = true, .in_float = element != Element::i53};
  }
  if (info(element).is_integer) return ir::Fact::whole(info(element).low, info(element).high);
  if (element == Element::unorm8) return {.low = 0, .high = 1, .grain = ir::Grain::fraction};
  return ir::Fact::any_float();
}

/// How many indices stand directly on an expression.
int indices_on(const Node& node) {
  const Node& parent = *node.parent;
  return parent.kind == Kind::index && &parent[0] == &node && parent[1].kind != Kind::string ? 1 + indices_on(parent)
                                                                                             : 0;
}

/// Going by the indices on a parameter saves rounds of lowering.
ParameterType first_guess(const Node& parameter) {
  if (parameter.binding == nullptr || parameter.binding->reassigned) return {};
  int rank = 0;
  for (const Node* use : parameter.binding->references) rank = std::clamp(indices_on(*use), rank, max_input_rank);
  return {.kind = rank > 0 ? ParameterType::Kind::array : ParameterType::Kind::scalar, .rank = rank};
}

bool is_type_given(const Signature& signature, int parameter) {
  return parameter < std::ssize(signature.parameters) && signature.parameters[parameter];
}

}  // namespace

ir::Variable* add_input_array(ir::Module& module, int index, std::vector<int> shape) {
  const Input& input = module.reflection.inputs.at(index);
  const Element element = input.type.element;
  // What is stored in an array of doubles keeps all its digits, at either precision.
  const bool takes_doubles = input.changed && element == Element::f64;
  const Type type = element == Element::i53 || takes_doubles ? module.wide()
                    : !info(element).is_integer              ? module.real()
                    : element == Element::u32                ? Type::u32
                                                             : Type::i32;
  ir::Variable* variable = module.add_variable("user_" + input.name, type, std::move(shape), ir::AddressSpace::input);
  variable->index = index;
  variable->fact = element_fact(input.changed ? ParameterType{.element = element} : input.type);
  variable->is_mutable = variable->is_atomic = input.changed;
  return variable;
}

Inputs::Inputs(Memory& memory, const Entry& entry, const Node& kernel)
    : memory_(memory),
      module_(memory.module),
      stated_rank_(module_.signature.grid_rank != 0 ? module_.signature.grid_rank
                                                    : static_cast<int>(entry.output.size())),
      draws_(memory.code.var("draws", ir::number(0)).variable) {
  const Signature& signature = module_.signature;
  std::vector<Input>& inputs = module_.reflection.inputs;
  for (int i = 0; i < std::ssize(entry.parameters); ++i) {
    inputs.push_back({.name = entry.parameters[i],
                      .type = is_type_given(signature, i) ? *signature.parameters[i]
                                                          : memory.inference.guess(i, first_guess(kernel[i + 1]))});
  }
  memory.first_field = static_cast<int>(std::max(inputs.size(), signature.parameters.size()));
  for (auto i = static_cast<int>(inputs.size()); i < memory.first_field + memory.inference.field_guesses(); ++i) {
    inputs.push_back({.origin = Input::Origin::field,
                      .type = is_type_given(signature, i) ? *signature.parameters[i] : memory.inference.guess(i, {})});
  }
  for (const Input& object : inputs) {
    for (const ParameterType::Field& field : object.type.fields) {
      inputs.at(field.parameter).name = fmt::format("{}.{}", object.name, field.key);
      if (field.absences) inputs.at(*field.absences).name = fmt::format("{}.{}.absences", object.name, field.key);
    }
    if (object.type.other_form) inputs.at(*object.type.other_form).name = object.name;
  }
  for (const auto& [name, type] : signature.bound_constants) {
    inputs.push_back({.name = name, .origin = Input::Origin::constant, .type = type});
    bound_constants_[name] = value(static_cast<int>(inputs.size()) - 1, {.node = &kernel});
  }
}

Value Inputs::value(int index, Site site) {
  Input& input = module_.reflection.inputs.at(index);
  if (const std::optional<int> other = input.type.other_form) {
    if (memory_.inference.takes_other_form(index)) return value(*other, site);
    if (module_.reflection.inputs.at(*other).type.is_table)
      memory_.tables[index] = [=, this](const std::string& key, Span span) { return column(*other, key, span, site); };
  }
  const int guess = input.origin != Input::Origin::constant && !is_type_given(module_.signature, index) ? index : -1;
  const auto component = [&](int axis) {
    Expr number = read(module_.uniform({.kind = Quantity::Kind::scalar, .input = index, .axis = axis}));
    return scalar(input.type.scalar == ScalarType::boolean ? arithmetic(Op::truthy, number) : number);
  };
  switch (input.type.kind) {
    case ParameterType::Kind::absent: return undefined();
    case ParameterType::Kind::null: return memory_.null();
    case ParameterType::Kind::unusable:
      refuse(site.node->span, fmt::format("a kernel cannot read '{}': {}", input.name, input.type.strings.at(0)));
    case ParameterType::Kind::object: return object(index, guess, site);
    case ParameterType::Kind::scalar: {
      if (!input.type.strings.empty())
        return tagged(ir::number(memory_.inference.intern(input.type.strings.front())), Tag::string);
      Scalar number = component(0);
      number.guess = guess;
      number.input = index;
      return number;
    }
    case ParameterType::Kind::vector: {
      Tuple components;
      for (int axis = 0; axis < input.type.last_axis; ++axis) components.parts.emplace_back(component(axis));
      Value vector = memory_.hold(literal_of(std::move(components), site), site, "user_" + input.name);
      innermost_cell(vector)->store->access = Store::Access::constant;
      innermost_cell(vector)->store->name = input.name;
      return vector;
    }
    case ParameterType::Kind::array: break;
  }
  if (input.origin != Input::Origin::field && !input.type.other_form) warn_of_doubles(input, site.node->span);
  input.changed = memory_.inference.holds({Finding::changed, {}, index});
  ir::Variable* variable = add_input_array(module_, index, std::vector<int>(input.type.rank));
  // The shader is not told which elements of a mixed input are booleans. So their tag is a placeholder, and
  // is_boolean() in operators.cpp refuses any operation that would depend on it.
  const bool is_mixed = input.type.booleans == Booleans::some;
  Store store{.variable = variable,
              .indexing = input.type.indexing,
              .species = script::typed_array_named(input.type.typed_array),
              .access = Store::Access::input,
              .name = input.name,
              .guess = guess};
  if (is_mixed) store.tags[Tag::boolean] = memory_.code.var("isBoolean", ir::boolean(false)).variable;
  store.holds[Tag::boolean] = input.type.booleans == Booleans::all;
  store.holds[Tag::string] = !input.type.strings.empty();
  if (store.holds[Tag::string]) store.string_table = string_table(input.type.strings);
  Value array = cell_of(std::move(store));
  for (int axis = variable->rank() - 1; axis >= 0; --axis) {
    Expr length = module_.length(*variable, axis);
    const bool is_empty = module_.call != nullptr && value_of(length.variable->quantity, *module_.call) == 0;
    if (is_empty) length.variable->fact.low = 0;
    module_.assume(length.variable->quantity, 0, max_axis);
    array = array_of(std::move(length), std::move(array));
  }
  memory_.input_arrays[index] = array;
  return memory_.read_as_gpujs(array, site).value_or(array);
}

/// A table may have thousands of columns, so each is lowered only when the kernel names it.
Value Inputs::column(int table, const std::string& key, Span span, Site site) {
  const std::vector<Input>& inputs = module_.reflection.inputs;
  const auto& fields = inputs.at(table).type.fields;
  const auto field = std::ranges::find(fields, key, &ParameterType::Field::key);
  if (field == fields.end()) refuse_missing_column(inputs.at(table), key, span);
  const ParameterType& type = inputs.at(field->parameter).type;
  if (type.kind == ParameterType::Kind::unusable) refuse_unusable_field(key, type.strings.at(0), span);
  const auto known = memory_.input_arrays.find(field->parameter);
  return known != memory_.input_arrays.end() ? known->second : value(field->parameter, site);
}

void Inputs::warn_of_doubles(const Input& input, Span span) {
  if (input.type.element != Element::f64 || input.type.whole_bits != 0 || module_.real() != Type::f32) return;
  module_.report(Severity::warning, span,
                 fmt::format("'{}' holds 64-bit floats, which are read as 32-bit ones", input.name),
                 fmt::format("set {} to keep all their digits", spell(Setting::double_precision)));
}

void Inputs::finish() {
  std::set<int> seen;
  ir::for_each_mention(module_.kernel, [&](const Expr& e) {
    if (e.variable->space != ir::AddressSpace::input || !seen.insert(e.variable->index).second) return;
    const Input& input = module_.reflection.inputs.at(e.variable->index);
    const Span span = e.span.known() ? e.span : module_.span;
    if (input.origin == Input::Origin::field || input.type.other_form) warn_of_doubles(input, span);
    for (const std::string& caveat : input.type.caveats) module_.report(Severity::warning, span, caveat, "");
  });
}

ir::Variable* Inputs::string_table(const std::vector<std::string>& strings) {
  ir::Variable* table =
      module_.add_variable("strings", Type::number, {static_cast<int>(strings.size())}, ir::AddressSpace::table);
  for (const std::string& text : strings)
    table->fact = ir::join(table->fact, ir::Fact::of(table->data.emplace_back(memory_.inference.intern(text))));
  return table;
}

/// An array of objects arrives as an array for each field. This turns that inside out.
Value Inputs::object(int index, int guess, Site site) {
  const ParameterType type = module_.reflection.inputs.at(index).type;
  Record record{.guess = guess, .table = type.is_table ? index : -1};
  std::vector<Expr> lengths(type.rank);
  for (const ParameterType::Field& field : type.fields) {
    if (const ParameterType& own = module_.reflection.inputs.at(field.parameter).type;
        own.kind == ParameterType::Kind::unusable) {
      record.unusable[field.key] = own.strings.at(0);
      continue;
    }
    Value part = value(field.parameter, site);
    if (field.absences) {
      memory_.inference.learn({Finding::tracks_absence});
      innermost_cell(part)->store->absences = innermost_cell(value(*field.absences, site))->store->variable;
    }
    for (Expr& length : lengths) {
      if (!length.exists()) length = part.as<Array>()->length;
      part = Value(part.parts().front());
    }
    record.set(field.key, std::move(part));
    if (field.is_optional) record.optional_keys.insert(field.key);
  }
  record.has_one_order = type.has_one_order;
  if (type.rank > 0 && record.keys.empty())
    refuse(site.node->span, fmt::format("the objects in '{}' have no field that a kernel can read",
                                        module_.reflection.inputs.at(index).name));
  Value whole = std::move(record);
  for (auto length = lengths.rbegin(); length != lengths.rend(); ++length) whole = array_of(*length, std::move(whole));
  return whole;
}

int Inputs::grid_rank() {
  if (stated_rank_ != 0) return stated_rank_;
  const auto is_used = [&](int axis) { return memory_.inference.holds({Finding::grid_axis, {}, axis}); };
  return is_used(2) ? 3 : is_used(1) ? 2 : 1;
}

Scalar Inputs::grid_member(const std::string& object, const std::string& key, Span span) {
  if (key != "x" && key != "y" && key != "z")
    refuse(span, fmt::format("{} has no property '{}'", object, key), "it has x, y and z");
  const int axis = key[0] - 'x';
  const bool is_thread = object == "this.thread";
  if (is_thread) thread_axes_ = std::max(thread_axes_, axis + 1);
  if (stated_rank_ != 0 && axis >= stated_rank_) return scalar(ir::number(is_thread ? 0 : 1));
  memory_.inference.learn({Finding::grid_axis, {}, axis});
  const Quantity size{.kind = Quantity::Kind::output, .axis = axis};
  return scalar(read(is_thread ? module_.thread.at(axis) : module_.uniform(size), {}, span));
}

Record Inputs::whole_grid(const std::string& object, Span span) {
  Record record{.keys = {"x", "y", "z"}, .grid = object};
  for (int axis = 0; axis < grid_rank(); ++axis)
    record.parts.emplace_back(grid_member(object, record.keys[axis], span));
  record.parts.resize(3, scalar(ir::number(object == "this.thread" ? 0 : 1)));
  return record;
}

Scalar Inputs::random(Span span) {
  memory_.code.set(read(draws_), arithmetic(Op::to_int32, read(draws_) + 1));
  std::vector<Expr> operands = ir::list(read(draws_));
  for (int axis = 0; axis < 3; ++axis)
    operands.push_back(axis < grid_rank() ? read(module_.thread.at(axis)) : ir::number(0));
  return scalar(ir::make(Op::random, Type::number, std::move(operands), span));
}

}  // namespace kernelc::lower
