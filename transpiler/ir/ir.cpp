#include "ir/ir.hpp"

#include <numeric>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::ir {
namespace {

constexpr std::string_view axis_letters = "XYZ";

Fact scalar_fact(ScalarType type) {
  switch (type) {
    case ScalarType::boolean: return fact_of(Type::boolean);
    case ScalarType::i32: return fact_of(Type::i32);
    case ScalarType::u32: return fact_of(Type::u32);
    case ScalarType::i53: return Fact::whole(-f64_whole_max, f64_whole_max);
    default: return Fact::any_float();
  }
}

/// A uniform's name, its type, and all that is known of its value.
std::tuple<std::string, Type, Fact> describe_uniform(const Quantity& quantity, const std::vector<Input>& inputs) {
  const auto input = [&] { return inputs.at(quantity.input).type; };
  const auto of_input = [&](const std::string& suffix) { return "user_" + inputs.at(quantity.input).name + suffix; };
  const auto of_axis = [&](const std::string& stem) { return stem + axis_letters.at(quantity.axis); };
  const std::string axis = std::to_string(quantity.axis);
  const Fact size = Fact::whole(1, max_axis);
  const Fact position = Fact::whole(0, i32_max);
  switch (quantity.kind) {
    case Quantity::Kind::scalar:
      return {of_input(input().kind == ParameterType::Kind::vector ? "_" + axis : ""), Type::number,
              scalar_fact(input().scalar)};
    case Quantity::Kind::length: return {of_input(input().rank == 1 ? "_length" : "_length" + axis), Type::i32, size};
    case Quantity::Kind::output: return {of_axis("output"), Type::i32, size};
    case Quantity::Kind::origin: return {of_axis("origin"), Type::i32, position};
    case Quantity::Kind::extent: return {of_axis("extent"), Type::i32, size};
    case Quantity::Kind::first_cell: return {"firstCell", Type::i32, position};
    case Quantity::Kind::window_rows: return {of_input("_rows"), Type::i32, size};
    case Quantity::Kind::last_row: return {of_input("_last" + axis), Type::i32, position};
    case Quantity::Kind::rows_skipped: return {of_input("_skipped" + axis), Type::i32, Fact::whole(0, max_axis - 1)};
    case Quantity::Kind::first_invocation: return {of_axis("first"), Type::i32, position};
    case Quantity::Kind::seed: return {"randomSeed", Type::u32, fact_of(Type::u32)};
    case Quantity::Kind::run: return {"runNumber", Type::u32, fact_of(Type::u32)};
    case Quantity::Kind::zero: return {"hiddenZero", Type::u32, fact_of(Type::u32)};
    case Quantity::Kind::pool_offset: return {of_input("_offset"), Type::i32, position};
    case Quantity::Kind::sample_scale: return {of_input("_scale"), Type::f32, Fact::any_float()};
    case Quantity::Kind::sample_bias: return {of_input("_bias"), Type::f32, Fact::any_float()};
  }
  return {};
}

}  // namespace

int Variable::element_count() const { return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies{}); }

Module::Module(const syntax::Sources& sources, const Signature& signature, const Target& target, const Call* call)
    : sources(sources), signature(signature), target(target), call(call) {
  for (int axis = 0; axis < 3; ++axis) {
    Variable* coordinate =
        add_variable(std::string("thread") + axis_letters.at(axis), Type::i32, {}, AddressSpace::thread);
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
    for_each_stmt(function.body, [&](Stmt& stmt) { for_each_own_node(stmt, redirect_node); });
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

Variable* Module::add_variable(std::string name, Type type, std::vector<int> shape, AddressSpace space) {
  return copy_variable({.name = std::move(name), .type = type, .space = space, .shape = std::move(shape)});
}

Variable* Module::add_mutable(std::string name, Type type) {
  return copy_variable({.name = std::move(name), .type = type, .is_mutable = true});
}

Variable* Module::copy_variable(const Variable& original) {
  Variable& copy = variables_.emplace_back(original);
  copy.id = static_cast<int>(variables_.size()) - 1;
  return &copy;
}

int Module::add_fault(Span span, std::string message, std::string help) {
  reflection.faults.push_back({sources.locate(span), std::move(message), std::move(help)});
  return static_cast<int>(reflection.faults.size()) - 1;
}

Variable* Module::uniform(const Quantity& quantity) {
  Variable*& variable = uniforms_[quantity];
  if (variable != nullptr) return variable;
  const auto [name, type, fact] = describe_uniform(quantity, reflection.inputs);
  variable =
      copy_variable({.name = name, .type = type, .space = AddressSpace::uniform, .fact = fact, .quantity = quantity});
  const bool is_size = fact == Fact::whole(1, max_axis);
  if (is_size) variable->make_own_limit();
  return variable;
}

Variable* Module::builtin(Builtin which) {
  Variable*& variable = builtins_[which];
  if (variable != nullptr) return variable;
  constexpr std::array names{"pixel", "globalId", "groupId", "localIndex"};
  const int index = static_cast<int>(which);
  variable = add_variable(names.at(index), which == Builtin::pixel ? Type::f32 : Type::u32,
                          which == Builtin::local_index ? std::vector<int>{} : std::vector{3}, AddressSpace::builtin);
  variable->index = index;
  variable->fact = Fact::whole(0, i32_max);
  return variable;
}

Expr Module::hidden_zero() { return load(uniform({.kind = Quantity::Kind::zero})); }

Expr Module::length(const Variable& array, int axis) {
  if (axis == 0 && array.is_window) return load(uniform({.kind = Quantity::Kind::window_rows, .input = array.index}));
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
