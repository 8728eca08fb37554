// Lowerer: what JavaScript and `this` provide. Math, Number, Atomics and sampling.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <numbers>

#include "kernelc/wording.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

struct NamedNumber {
  std::string_view name;
  double value;
  double single = value;  ///< At single precision.
};

constexpr std::array named_numbers{
    NamedNumber{"Math.PI", std::numbers::pi},
    NamedNumber{"Math.E", std::numbers::e},
    NamedNumber{"Math.SQRT2", std::numbers::sqrt2},
    NamedNumber{"Math.SQRT1_2", std::numbers::sqrt2 / 2},
    NamedNumber{"Math.LN2", std::numbers::ln2},
    NamedNumber{"Math.LN10", std::numbers::ln10},
    NamedNumber{"Math.LOG2E", std::numbers::log2e},
    NamedNumber{"Math.LOG10E", std::numbers::log10e},
    NamedNumber{"Number.POSITIVE_INFINITY", ir::infinity},
    NamedNumber{"Number.NEGATIVE_INFINITY", -ir::infinity},
    NamedNumber{"Number.NaN", ir::not_a_number},
    NamedNumber{"Number.MAX_SAFE_INTEGER", ir::f64_whole_max - 1},
    NamedNumber{"Number.MIN_SAFE_INTEGER", 1 - ir::f64_whole_max},
    NamedNumber{"Number.EPSILON", DBL_EPSILON, FLT_EPSILON},
    NamedNumber{"Number.MAX_VALUE", DBL_MAX, FLT_MAX},
    NamedNumber{"Number.MIN_VALUE", DBL_MIN, FLT_MIN},
};

/// In the order of ir::Atomic.
constexpr std::array<std::string_view, 9> atomic_names{
    "add", "sub", "and", "or", "xor", "exchange", "compareExchange", "load", "store"};

}  // namespace

/// The members of a builtin object that are not numbers.
std::vector<std::string> Lowerer::members_of(const std::string& object) {
  if (object == "this") return {"thread", "output", "constants", "color", "sample"};
  if (object == "Number") return {"isNaN", "isFinite", "isInteger"};
  if (object == "Atomics") return {atomic_names.begin(), atomic_names.end()};
  if (object != "Math") return {};
  std::vector<std::string> names{"random"};
  for (const ir::OpInfo& op : ir::all_ops()) {
    if (op.in_math) names.emplace_back(op.name);
  }
  return names;
}

Value Lowerer::builtin_member(const std::string& object, const std::string& key, const Node& node) {
  if (object == "this.constants") return named_constant(key, node);
  if (object == "this.thread" || object == "this.output") return grid_value(object, key, node);
  const std::string name = fmt::format("{}.{}", object, key);
  std::vector<std::string> members = members_of(object);
  if (std::ranges::count(members, key) != 0) return builtin(name);
  for (const NamedNumber& known : named_numbers) {
    if (known.name == name) return scalar(ir::number(module_.real() == Type::f32 ? known.single : known.value));
    if (known.name.starts_with(object + ".")) members.emplace_back(known.name.substr(object.size() + 1));
  }
  const auto near = syntax::near_miss(key, members);
  refuse(node.span, fmt::format("a kernel has no '{}'", name),
         near                           ? fmt::format("did you mean '{}.{}'?", object, *near)
         : key == "from" || key == "of" ? "write new Array(N).fill(value), and set its elements in a loop"
                                        : "");
}

Value Lowerer::call_builtin(const std::string& name, const Node& node) {
  if (name == "Array") return construct(node);
  std::vector<Value> arguments = evaluate_all(node, 1);
  if (name == "Math.random") return random(node.span);
  if (name == "this.sample") return sample(std::move(arguments), node);
  if (name == "this.color") {
    set_color(std::move(arguments), node);
    return undefined();
  }
  const std::string key = name.substr(name.find('.') + 1);
  if (name.starts_with("Atomics.")) return atomic(key, std::move(arguments), node);
  if (name.starts_with("Math.")) {
    return call_math(*std::ranges::find(ir::all_ops(), key, &ir::OpInfo::name), std::move(arguments), node);
  }
  Value first = !arguments.empty() ? std::move(arguments.front())
                : name == "Number" ? scalar(ir::number(0))
                                   : undefined();
  if (name == "Boolean") return scalar(memory_.to_boolean(std::move(first), node.span));
  const Expr is_boolean = first.is_boolean;
  Expr value = memory_.to_number(std::move(first), node.span);
  if (name == "Number") return scalar(std::move(value));
  if (!key.starts_with("is"))
    refuse(node[0].span, fmt::format("'{}' is not a function", name),
           typed_array_named(name) != nullptr ? "put new before it" : "");
  Expr test = arithmetic(key == "isNaN"      ? Op::is_nan
                         : key == "isFinite" ? Op::is_finite
                                             : Op::is_integer,
                         std::move(value), node.span);
  // Number's tests do not convert: a boolean fails them all.
  return scalar(name.starts_with("Number.") ? !is_boolean && std::move(test) : std::move(test));
}

Value Lowerer::call_math(const ir::OpInfo& function, std::vector<Value> arguments, const Node& node) {
  const Op op = function.op;
  const bool is_variadic = op == Op::min || op == Op::max || op == Op::hypot;
  // GLSL's atan is the one function of Math that has a longer form, and gpu.js passes a call on as it stands.
  if (op == Op::atan && arguments.size() > 1) {
    refuse(node.span, "Math.atan takes one argument: JavaScript ignores a second, though gpu.js on a GPU does not",
           "for the angle of a point, write Math.atan2(y, x)");
  }
  if (!is_variadic) arguments.resize(function.arity, undefined());
  std::vector<Expr> operands;
  for (Value& argument : arguments) {
    Expr operand = memory_.to_number(std::move(argument), node.span);
    operands.push_back(ir::is_bit_operator(op) ? truncated(std::move(operand)) : std::move(operand));
  }
  if (ir::is_rounding(op)) return scalar(rounded(op, std::move(operands.front()), node.span));
  if (!is_variadic) return scalar(ir::make(op, Type::number, std::move(operands), node.span));
  if (operands.empty()) return scalar(ir::number(op == Op::hypot ? 0 : op == Op::min ? ir::infinity : -ir::infinity));
  Expr result = std::move(operands.front());
  if (op == Op::hypot && operands.size() == 1) result = arithmetic(Op::abs, std::move(result), node.span);
  for (std::size_t i = 1; i < operands.size(); ++i) {
    result = arithmetic(op, std::move(result), std::move(operands[i]), node.span);
    if (i % longest_chain == 0) result = memory_.settle(std::move(result), "partial");
  }
  return scalar(std::move(result));
}

Value Lowerer::random(Span span) {
  has_used_whole_grid_ = true;
  code_.set(read(draws_), arithmetic(Op::to_int32, read(draws_) + 1));
  std::vector<Expr> operands = ir::list(read(draws_));
  for (int axis = 0; axis < 3; ++axis)
    operands.push_back(axis < module_.reflection.grid_rank ? read(module_.thread.at(axis)) : ir::number(0));
  return scalar(ir::make(Op::random, Type::number, std::move(operands), span));
}

Value Lowerer::atomic(const std::string& name, std::vector<Value> arguments, const Node& node) {
  if (module_.target.stage == Stage::fragment) {
    refuse(node.span, "Atomics need a compute shader, which the fragment back end does not have",
           "use " + spell(Setting::compute_backend));
  }
  const auto kind = static_cast<ir::Atomic>(std::ranges::find(atomic_names, name) - atomic_names.begin());
  const std::size_t count = kind == ir::Atomic::load ? 2 : kind == ir::Atomic::compare_exchange ? 4 : 3;
  if (arguments.size() != count) refuse(node.span, fmt::format("Atomics.{} takes {} arguments", name, count));
  if (const int guessed = arguments.front().guess; memory_.guess_again(arguments.front())) {
    lessons_.revise_guess(guessed).element = Element::i32;
    return undefined();
  }
  ir::Variable* array = arguments.front().is_input() ? first_cell(arguments.front()).store->variable : nullptr;
  const Input* input = array != nullptr ? &module_.reflection.inputs.at(array->index) : nullptr;
  if (input != nullptr && first_cell(arguments.front()).store->guess >= 0 && input->type.element == Element::f32) {
    lessons_.revise_guess(array->index).element = Element::i32;
  }
  if (input == nullptr || input->origin != Input::Origin::parameter || array->rank() != 1 ||
      (input->type.element != Element::i32 && input->type.element != Element::u32)) {
    refuse(node[1].span, "Atomics work on an argument that is an i32 or u32 array of one axis",
           input != nullptr ? "give it that type, as with " + spell(Setting::argument_type, input->name, "i32") : "");
  }
  lessons_.learn(lessons_.atomic_inputs, array->index);
  Expr operation{
      .op = Op::atomic, .type = Type::number, .span = node.span, .value = static_cast<double>(kind), .variable = array};
  for (std::size_t i = 1; i < count; ++i)
    operation.args.push_back(memory_.to_number(std::move(arguments[i]), node.span));
  operation.args.front() = arithmetic(Op::to_index, std::move(operation.args.front()), node.span);
  if (kind != ir::Atomic::store) return scalar(code_.let("old", std::move(operation)));
  // A store gives the number that it was given, before that is wrapped.
  const Expr stored = memory_.settle(std::move(operation.args.back()), "stored");
  operation.args.back() = stored;
  code_.evaluate(std::move(operation));
  return scalar(ir::select(arithmetic(Op::is_nan, stored), ir::number(0), arithmetic(Op::trunc, stored)));
}

Value Lowerer::sample(std::vector<Value> arguments, const Node& node) {
  const int axes = static_cast<int>(arguments.size()) - 1;
  if (axes < 1 || axes > 3) refuse(node.span, "this.sample takes an array and one to three coordinates");
  const Value& array = arguments.front();
  const Store* store = array.is_input() ? first_cell(array).store : nullptr;
  const int guessed = store != nullptr ? store->guess : array.guess;
  if (guessed >= 0 && module_.reflection.inputs.at(guessed).type.rank < axes) {
    lessons_.revise_guess(guessed) = {.kind = ParameterType::Kind::array, .rank = axes};
    return undefined();
  }
  if (store == nullptr || !first_cell(array).indices.empty()) {
    refuse(node[1].span, "this.sample takes a whole input array", "pass the array as an argument");
  }
  ir::Variable* variable = store->variable;
  if (variable->rank() != axes || variable->is_atomic) {
    refuse(node.span, variable->is_atomic
                          ? fmt::format("'{}' is changed by Atomics, so it cannot be sampled", store->name)
                          : fmt::format("'{}' has {} axes, and this.sample is given {} coordinates", store->name,
                                        variable->rank(), axes));
  }
  Expr result{.op = Op::sample, .type = Type::number, .span = node.span, .variable = variable};
  for (int i = 1; i <= axes; ++i) result.args.push_back(memory_.to_number(std::move(arguments[i]), node.span));
  return scalar(std::move(result));
}

}  // namespace kernelc::lower
