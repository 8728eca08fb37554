#include "lower/library.hpp"

#include "kernelc/wording.hpp"
#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

using NativeType = script::NativeFunction::Type;

/// In the order of ir::Atomic.
constexpr std::array<std::string_view, 9> atomic_names{
    "add", "sub", "and", "or", "xor", "exchange", "compareExchange", "load", "store"};

Expr call_math(Memory& memory, const ir::OpInfo& function, std::vector<Value> arguments, Span span) {
  const Op op = function.op;
  const bool is_variadic = op == Op::min || op == Op::max || op == Op::hypot;
  // GLSL's atan is the one function of Math that has a longer form, and gpu.js passes a call on as it stands.
  if (op == Op::atan && arguments.size() > 1 && span.known()) {
    refuse(span, "Math.atan takes one argument: JavaScript ignores a second, though gpu.js on a GPU does not",
           "for the angle of a point, write Math.atan2(y, x)");
  }
  if (!is_variadic) arguments.resize(function.arity, undefined());
  std::vector<Expr> operands = to_numbers(arguments, span);
  if (ir::is_bit_operator(op)) std::ranges::transform(operands, operands.begin(), truncated);
  if (ir::is_rounding(op)) return rounded(op, std::move(operands.front()), span);
  if (!is_variadic) return ir::make(op, Type::number, std::move(operands), span);
  if (operands.empty()) return ir::number(op == Op::hypot ? 0 : op == Op::min ? ir::infinity : -ir::infinity);
  Expr result = std::move(operands.front());
  if (op == Op::hypot && operands.size() == 1) result = arithmetic(Op::abs, std::move(result), span);
  for (std::size_t i = 1; i < operands.size(); ++i) {
    result = arithmetic(op, std::move(result), std::move(operands[i]), span);
    if (i % longest_chain == 0) result = memory.settle(std::move(result), "partial");
  }
  return result;
}

Scalar call_atomics(Memory& memory, const std::string& name, std::vector<Value> arguments, const Node& call) {
  if (memory.module.target.stage == Stage::fragment) {
    refuse(call.span, "Atomics need a compute shader, which the fragment back end does not have",
           "use " + spell(Setting::compute_backend));
  }
  const auto kind = static_cast<ir::Atomic>(std::ranges::find(atomic_names, name) - atomic_names.begin());
  const std::size_t count = kind == ir::Atomic::load ? 2 : kind == ir::Atomic::compare_exchange ? 4 : 3;
  if (arguments.size() != count) refuse(call.span, fmt::format("Atomics.{} takes {} arguments", name, count));
  const Value& target = arguments.front();
  ir::Variable* array = target.is_input() ? innermost_cell(target)->store->variable : nullptr;
  const Input* input = array != nullptr ? &memory.module.reflection.inputs.at(array->index) : nullptr;
  const int guess = guess_behind(target);
  if (memory.inference.guess_array(target) || (guess >= 0 && input != nullptr && input->type.element == Element::f32)) {
    memory.inference.revise(guess).element = Element::i32;
    return undefined();
  }
  if (input == nullptr || input->origin != Input::Origin::parameter || array->rank() != 1 ||
      (input->type.element != Element::i32 && input->type.element != Element::u32)) {
    refuse(call[1].span, "Atomics work on an argument that is an i32 or u32 array of one axis",
           input != nullptr ? "give it that type, as with " + spell(Setting::argument_type, input->name, "i32") : "");
  }
  memory.inference.learn({Finding::changed, {}, array->index});
  Expr operation{
      .op = Op::atomic, .type = Type::number, .span = call.span, .value = static_cast<double>(kind), .variable = array};
  operation.args = to_numbers(std::span(arguments).subspan(1), call.span);
  operation.args.front() = arithmetic(Op::to_index, std::move(operation.args.front()), call.span);
  if (kind != ir::Atomic::store) return scalar(memory.code.let("old", std::move(operation)));
  // A store gives the number that it was given, before that is wrapped.
  const Expr stored = memory.settle(std::move(operation.args.back()), "stored");
  operation.args.back() = stored;
  memory.code.evaluate(std::move(operation));
  return scalar(ir::select(arithmetic(Op::is_nan, stored), ir::number(0), arithmetic(Op::trunc, stored)));
}

/// Each channel is a sample with one more coordinate, its own position on the array's last axis.
Value sample_channels(Memory& memory, const Value& array, Expr sample, const Node& call) {
  if (const int guess = guess_behind(array);
      guess >= 0 && memory.module.reflection.inputs.at(guess).type.last_axis == 0) {
    memory.inference.revise(guess).last_axis = 4;
    abandon_statement();
  }
  Value pixel = array;
  for (Expr& coordinate : sample.args) {
    coordinate = memory.settle(std::move(coordinate), "coordinate");
    pixel = Value(pixel.parts().front());
  }
  if (!memory.is_short(pixel) && memory.module.call != nullptr) {
    refuse(call.span,
           fmt::format("'{}' has {} axes, and this.sample is given {} coordinates", innermost_cell(array)->store->name,
                       sample.args.size() + 1, sample.args.size()),
           fmt::format("give one for each axis; only a last axis of at most {} channels needs none", max_short_axis));
  }
  sample.args.insert(sample.args.begin(), Expr{});
  Tuple channels;
  for (int channel = 0, count = memory.fixed_length(pixel, call.span); channel < count; ++channel) {
    sample.args.front() = ir::number(channel);
    channels.parts.emplace_back(scalar(sample));
  }
  return literal_of(std::move(channels), memory.inference.fresh_site({.node = &call}));
}

Value call_sample(Memory& memory, std::vector<Value> arguments, const Node& call) {
  const int axes = static_cast<int>(arguments.size()) - 1;
  if (axes < 1 || axes > 3) refuse(call.span, "this.sample takes an array and one to three coordinates");
  const Value& array = arguments.front();
  if (Inference::is_flat_read(guess_behind(array)) && memory.inference.guess_array(array)) abandon_statement();
  if (const int guess = guess_behind(array); guess >= 0 && memory.module.reflection.inputs.at(guess).type.rank < axes) {
    memory.inference.revise(guess) = {.kind = ParameterType::Kind::array, .rank = axes};
    return undefined();
  }
  if (!array.is_input() || !innermost_cell(array)->indices.empty())
    refuse(call[1].span, "this.sample takes a whole input array", "pass the array as an argument");
  const Store& store = *innermost_cell(array)->store;
  if (store.variable->is_atomic)
    refuse(call.span, fmt::format("'{}' is changed by the kernel, so it cannot be sampled", store.name));
  const int rank = store.variable->rank();
  const bool has_channels = rank == axes + 1 && rank <= 3;
  if (rank != axes && !has_channels)
    refuse(call.span, fmt::format("'{}' has {} axes, and this.sample is given {} coordinates", store.name, rank, axes));
  Expr result{.op = Op::sample, .type = Type::number, .span = call.span, .variable = store.variable};
  result.args = to_numbers(std::span(arguments).subspan(1), call.span);
  if (has_channels) return sample_channels(memory, array, std::move(result), call);
  Scalar number = scalar(std::move(result));
  number.guess = store.guess;  // To use it as an array shows that the input has channels.
  return number;
}

Type type_of(NativeType type) {
  if (type.lanes > 1) return std::array{Type::f32x2, Type::f32x3, Type::f32x4}.at(type.lanes - 2);
  return type.scalar == NativeType::Scalar::real      ? Type::f32
         : type.scalar == NativeType::Scalar::integer ? Type::i32
                                                      : Type::boolean;
}

Expr native_argument(Memory& memory, const std::string& function, NativeType parameter, Value argument, Span span) {
  // A conversion to a fixed type tells the numbers pass what the function takes.
  const auto as = [&](Type type, Value value) {
    return Expr{.op = Op::convert, .type = type, .args = ir::list(to_number(std::move(value), span))};
  };
  const Type type = type_of(parameter);
  if (type == Type::boolean) return memory.to_boolean(std::move(argument), span);
  if (parameter.lanes == 1) return as(type, std::move(argument));
  if (memory.inference.guess_array(argument, parameter.lanes)) abandon_statement();
  std::vector<Expr> lanes;
  for (Value& item : memory.elements(std::move(argument), span)) lanes.push_back(as(Type::f32, std::move(item)));
  if (std::ssize(lanes) != parameter.lanes)
    refuse(span, fmt::format("'{}' takes an array of {} here", function, parameter.lanes));
  return ir::make(Op::vector, type, std::move(lanes));
}

}  // namespace

std::vector<std::string> members_of(const std::string& object) {
  if (object == "this") return {"thread", "output", "constants", "color", "sample"};
  if (object == "Number") return {"isNaN", "isFinite", "isInteger"};
  if (object == "Array") return {"from", "of", "isArray"};
  if (script::typed_array_named(object) != nullptr) return {"from", "of"};
  if (object == "BigInt") return {"asUintN", "asIntN"};
  if (object == "Object") return {"assign", "entries", "keys", "values"};
  if (object == "console") return {"log", "info", "debug", "warn", "error", "assert"};
  if (object == "Atomics") return {atomic_names.begin(), atomic_names.end()};
  if (object != "Math") return {};
  std::vector<std::string> names{"random"};
  for (const ir::OpInfo& op : ir::all_ops()) {
    if (ir::has(op.op, ir::trait::in_math)) names.emplace_back(op.name);
  }
  return names;
}

Value builtin_member(const ir::Module& module, const std::string& object, const std::string& key, Span span) {
  const std::string name = fmt::format("{}.{}", object, key);
  std::vector<std::string> members = members_of(object);
  if (std::ranges::count(members, key) != 0) return Builtin{name};
  for (const script::NamedNumber& known : script::named_numbers) {
    if (known.name == name) return scalar(ir::number(module.real() == Type::f32 ? known.in_single : known.in_double));
    if (known.name.starts_with(object + ".")) members.emplace_back(known.name.substr(object.size() + 1));
  }
  const auto near = syntax::near_miss(key, members);
  refuse(span, fmt::format("a kernel has no '{}'", name),
         near ? fmt::format("did you mean '{}.{}'?", object, *near) : "");
}

Value call_builtin(Memory& memory, const std::string& name, std::vector<Value> arguments, const Node& call) {
  const std::string key = name.substr(name.find('.') + 1);
  if (name == "this.sample") return call_sample(memory, std::move(arguments), call);
  if (name.starts_with("Atomics.")) return call_atomics(memory, key, std::move(arguments), call);
  if (name.starts_with("Math."))
    return scalar(call_math(memory, *script::math_function(key), std::move(arguments), call.span));
  arguments.resize(1, name == "Number" ? scalar(ir::number(0)) : undefined());
  if (name == "Boolean") return scalar(memory.to_boolean(std::move(arguments.front()), call.span));
  const Scalar given = as_scalar(arguments.front(), call.span);
  Expr value = to_number(std::move(arguments.front()), call.span);
  if (name == "Number") return scalar(std::move(value));
  if (!key.starts_with("is")) {
    refuse(call[0].span, fmt::format("'{}' is not a function", name),
           script::typed_array_named(name) != nullptr ? "put new before it" : "");
  }
  const Op op = key == "isNaN" ? Op::is_nan : key == "isFinite" ? Op::is_finite : Op::is_integer;
  Expr test = arithmetic(op, std::move(value), call.span);
  // Number's tests do not convert: a boolean fails them all. isNaN needs no check, since 0 and 1 fail it too.
  if (!name.starts_with("Number.")) return scalar(std::move(test));
  if (op == Op::is_nan) return scalar(memory.tracks_absence() ? !given.tags[Tag::undefined] && std::move(test) : test);
  return scalar(!is_boolean(memory.module, given, call.span) && !given.tags[Tag::null] && std::move(test));
}

Value call_native(Memory& memory, const script::NativeFunction& native, std::vector<Value> arguments, Site call) {
  const Span span = call.node->span;
  if (memory.module.target.dialect == Dialect::wgsl) {
    refuse(span, fmt::format("'{}' is written in GLSL, which WebGPU cannot run", native.name),
           "write it in JavaScript, and add it with addFunction");
  }
  if (const std::size_t count = native.parameters.size(); arguments.size() != count)
    refuse(span, fmt::format("'{}' takes {} arguments, and is given {}", native.name, count, arguments.size()));
  std::vector<ir::Native>& natives = memory.module.natives;
  const auto number = std::ranges::find(natives, native.name, &ir::Native::name) - natives.begin();
  if (number == std::ssize(natives)) natives.push_back({native.name, native.source, native.lines});
  Expr invocation{.op = Op::native, .type = type_of(native.result), .span = span, .value = static_cast<double>(number)};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    invocation.args.push_back(
        native_argument(memory, native.name, native.parameters[i], std::move(arguments[i]), span));
  const Expr returned = memory.code.let("returned", std::move(invocation));
  if (native.result.lanes == 1) return scalar(returned);
  Tuple lanes;
  for (int i = 0; i < native.result.lanes; ++i)
    lanes.parts.emplace_back(scalar(memory.code.let("lane", ir::lane(returned, i))));
  return literal_of(std::move(lanes), call);
}

}  // namespace kernelc::lower
