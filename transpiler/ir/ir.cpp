#include "ir/ir.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::ir {
namespace {

constexpr std::string_view axis_letters = "XYZ";

std::string uniform_name(const Quantity& quantity, const Reflection& reflection) {
  const auto of_axis = [&](std::string_view stem) { return fmt::format("{}{}", stem, axis_letters.at(quantity.axis)); };
  const auto input = [&]() -> const Input& { return reflection.inputs.at(quantity.input); };
  const auto of_input = [&](std::string_view suffix) { return fmt::format("user_{}{}", input().name, suffix); };
  const std::string number = std::to_string(quantity.axis);
  switch (quantity.kind) {
    case Quantity::Kind::scalar: return of_input(input().type.kind == ParameterType::Kind::vector ? "_" + number : "");
    case Quantity::Kind::length: return of_input(input().type.rank == 1 ? "_length" : "_length" + number);
    case Quantity::Kind::output: return of_axis("output");
    case Quantity::Kind::origin: return of_axis("origin");
    case Quantity::Kind::extent: return of_axis("extent");
    case Quantity::Kind::first_invocation: return of_axis("first");
    case Quantity::Kind::seed: return "randomSeed";
    case Quantity::Kind::run: return "runNumber";
    case Quantity::Kind::zero: return "hiddenZero";
    case Quantity::Kind::pool_offset: return of_input("_offset");
    case Quantity::Kind::sample_scale: return of_input("_scale");
    case Quantity::Kind::sample_bias: return of_input("_bias");
  }
  return {};
}

Fact scalar_fact(ScalarType type) {
  switch (type) {
    case ScalarType::boolean: return Fact::whole(0, 1);
    case ScalarType::i32: return Fact::whole(i32_min, i32_max);
    case ScalarType::u32: return Fact::whole(0, u32_max);
    case ScalarType::i53: return Fact::whole(-f64_whole_max, f64_whole_max);
    case ScalarType::real: break;
  }
  return Fact::any_float();
}

}  // namespace

int Variable::element_count() const { return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies{}); }

Module::Module(const syntax::Sources& sources, const Signature& signature, const Target& target, const Call* call)
    : sources(sources), signature(signature), target(target), call(call) {
  for (int axis = 0; axis < 3; ++axis) {
    Variable* coordinate = add_variable(fmt::format("thread{}", axis_letters.at(axis)), Type::i32, {}, Storage::thread);
    coordinate->index = axis;
    coordinate->fact = Fact::whole(0, max_axis - 1);
    coordinate->fact.limit = uniform({.kind = Quantity::Kind::output, .axis = axis});
    coordinate->fact.limit_offset = -1;
    thread.at(axis) = coordinate;
  }
}

Module Module::clone() const {
  Module copy(*this);
  std::unordered_map<const Function*, Function*> functions{{nullptr, nullptr}};
  for (std::size_t i = 0; i < functions_.size(); ++i) functions[&functions_[i]] = &copy.functions_[i];
  const auto redirect = [&](auto*& variable) { variable = copy.counterpart(variable); };
  const auto redirect_node = [&](Expr& e) {
    redirect(e.variable);
    redirect(e.fact.limit);
    e.callee = functions.at(e.callee);
  };
  for (Function& function : copy.functions_) {
    std::ranges::for_each(function.parameters, redirect);
    redirect(function.result);
    for_each_stmt(function.body, [&](Stmt& stmt) {
      for_each_node(stmt.target, redirect_node);
      for_each_node(stmt.value, redirect_node);
    });
  }
  for (Variable& variable : copy.variables_) redirect(variable.fact.limit);
  for (auto& [quantity, variable] : copy.uniforms_) redirect(variable);
  for (auto& [which, variable] : copy.builtins_) redirect(variable);
  std::ranges::for_each(copy.thread, redirect);
  std::ranges::for_each(copy.results, redirect);
  redirect(copy.fault_mode);
  copy.kernel = functions.at(kernel);
  copy.entry = functions.at(entry);
  return copy;
}

Variable* Module::add_variable(std::string name, Type type, std::vector<int> shape, Storage storage) {
  return copy_variable({.name = std::move(name), .type = type, .storage = storage, .shape = std::move(shape)});
}

Variable* Module::add_mutable(std::string name, Type type) {
  return copy_variable({.name = std::move(name), .type = type, .is_mutable = true});
}

Variable* Module::copy_variable(const Variable& original) {
  Variable& copy = variables_.emplace_back(original);
  copy.id = static_cast<int>(variables_.size()) - 1;
  return &copy;
}

Function* Module::add_function(std::string name) { return &functions_.emplace_back(Function{.name = std::move(name)}); }

int Module::add_fault(Span span, std::string message, std::string help) {
  reflection.faults.push_back({sources.locate(span), std::move(message), std::move(help)});
  return static_cast<int>(reflection.faults.size()) - 1;
}

Variable* Module::uniform(const Quantity& quantity) {
  Variable*& variable = uniforms_[quantity];
  if (variable != nullptr) return variable;
  variable = add_variable(uniform_name(quantity, reflection), Type::i32, {}, Storage::uniform);
  variable->quantity = quantity;
  switch (quantity.kind) {
    case Quantity::Kind::scalar:
      variable->type = Type::number;
      variable->fact = scalar_fact(reflection.inputs.at(quantity.input).type.scalar);
      break;
    case Quantity::Kind::length:
    case Quantity::Kind::output:
    case Quantity::Kind::extent:
      variable->fact = Fact::whole(1, max_axis);
      variable->fact.limit = variable;
      variable->fact.is_at_limit = true;
      break;
    case Quantity::Kind::seed:
    case Quantity::Kind::run:
    case Quantity::Kind::zero:
      variable->type = Type::u32;
      variable->fact = Fact::whole(0, u32_max);
      break;
    case Quantity::Kind::sample_scale:
    case Quantity::Kind::sample_bias:
      variable->type = Type::f32;
      variable->fact = Fact::any_float();
      break;
    default: variable->fact = Fact::whole(0, i32_max);
  }
  return variable;
}

Variable* Module::builtin(Builtin which) {
  Variable*& variable = builtins_[which];
  if (variable != nullptr) return variable;
  constexpr std::array names{"pixel", "globalId", "groupId", "localIndex"};
  const int index = static_cast<int>(which);
  variable = add_variable(names.at(index), which == Builtin::pixel ? Type::f32 : Type::u32,
                          which == Builtin::local_index ? std::vector<int>{} : std::vector{3}, Storage::builtin);
  variable->index = index;
  variable->fact = Fact::whole(0, i32_max);
  return variable;
}

Expr Module::hidden_zero() { return load(uniform({.kind = Quantity::Kind::zero})); }

Expr Module::length(const Variable& array, int axis) {
  if (array.shape.at(axis) != 0) return integer(array.shape.at(axis));
  return load(uniform({.kind = Quantity::Kind::length, .input = array.index, .axis = axis}));
}

Expr Module::size(const Quantity& quantity) {
  Variable* variable = uniform(quantity);
  return variable->fact.is_constant() ? constant(Type::i32, variable->fact.low) : load(variable);
}

Expr Module::size(const Variable& array, int axis) {
  const Expr exact = length(array, axis);
  return exact.is_constant() ? exact : size(exact.variable->quantity);
}

void Module::assume(const Quantity& quantity, double low, double high) {
  Fact& fact = uniform(quantity)->fact;
  fact.low = std::max(fact.low, low);
  fact.high = std::min(fact.high, high);
  fact.may_be_nan = false;
  fact.in_float = fact.in_float || fact.magnitude() <= f32_whole_max;
  std::erase_if(reflection.assumptions, [&](const Assumption& known) { return known.quantity == quantity; });
  reflection.assumptions.push_back({quantity, fact.low, fact.high});
  if (quantity.kind == Quantity::Kind::output) {
    thread.at(quantity.axis)->fact.high = fact.high - 1;
    thread.at(quantity.axis)->fact.in_float = fact.in_float;
  }
}

void Module::refuse(Span span, std::string message, std::string help) const {
  throw CompileError({sources.error(span, std::move(message), std::move(help))});
}

void Module::report(Severity severity, Span span, std::string message, std::string help) {
  diagnostics.push_back(sources.error(span, std::move(message), std::move(help)));
  diagnostics.back().severity = severity;
}

}  // namespace kernelc::ir
