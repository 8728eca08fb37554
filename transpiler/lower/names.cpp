// Lowerer: scopes and variables.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernelc/wording.hpp"
#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

constexpr std::array global_objects{"Math", "Number", "Boolean", "Atomics", "Array", "isNaN", "isFinite"};

const Node* declarator_of(const Binding& binding) {
  const Node* node = binding.declaration;
  while (node != nullptr && node->kind != Kind::declarator && node->kind != Kind::function) node = node->parent;
  return node != nullptr && node->kind == Kind::declarator ? node : nullptr;
}

/// A `var` that is used only after its declaration, and within the same block, means what a `let` would.
bool acts_as_let(const Binding& binding) {
  const Node* declarator = declarator_of(binding);
  if (declarator == nullptr) return false;
  const Node& holder = *declarator->parent->parent;
  if (holder.kind == Kind::for_of ? &holder[0] != declarator->parent : declarator->children[1] == nullptr) return false;
  if (holder.kind == Kind::for_
          ? holder.children[0] != declarator->parent
          : holder.kind != Kind::block && holder.kind != Kind::for_of && holder.kind != Kind::case_) {
    return false;
  }
  const auto begin = holder.kind == Kind::for_of ? holder[1].span.end : declarator->span.end;
  return std::ranges::all_of(binding.references, [&](const Node* use) {
    return use->span.begin >= begin && use->span.end <= holder.span.end;
  });
}

/// "Math.sin" for the names in `const sin = Math.sin` and `const { sin } = Math`.
std::optional<std::string> math_alias(const Binding& binding) {
  const Node* declarator = declarator_of(binding);
  if (declarator == nullptr || declarator->children[1] == nullptr || binding.reassigned) return std::nullopt;
  const auto is_math = [](const Node& node) { return syntax::is_global(node, "Math"); };
  const Node& value = (*declarator)[1];
  const Node& parent = *binding.declaration->parent;
  if (&parent == declarator && value.kind == Kind::member && is_math(value[0])) return value.text;
  if (parent.kind == Kind::property && parent.parent == declarator->children[0] && is_math(value)) return parent.text;
  return std::nullopt;
}

}  // namespace

Value function_value(const Binding& binding) {
  return {.kind = Value::Kind::function, .function = binding.value, .name = binding.name};
}

bool names_function(const Binding& binding) {
  return binding.value != nullptr && binding.value->kind == Kind::function && !binding.reassigned;
}

void Lowerer::enter_scope(const Node& scope) {
  for (const Binding* binding : scope.declared) {
    Local& local = locals_[binding] = {};
    if (binding->kind == Binding::Kind::function || (binding->kind == Binding::Kind::var && names_function(*binding))) {
      local = {.state = Local::State::fixed, .value = function_value(*binding)};
    } else if (binding->kind == Binding::Kind::var && (!acts_as_let(*binding) || lessons_.hoisted.contains(binding))) {
      local = {.state = Local::State::reassigned,
               .slot = memory_.open_slot(site(*binding->declaration), binding->name)};
      memory_.assign(local.slot, undefined(), site(*binding->declaration), binding->declaration->span);
    }
  }
}

void Lowerer::leave_scope(const Node& scope) {
  for (const Binding* binding : scope.declared) locals_.erase(binding);
}

Value Lowerer::identifier(const Node& node) {
  const auto found = locals_.find(node.binding);
  if (found == locals_.end()) return global(node);
  const Local& local = found->second;
  switch (local.state) {
    case Local::State::fixed: return local.value;
    case Local::State::reassigned: return memory_.fetch(Memory::place_of(local.slot), node.span);
    case Local::State::broken: refuse({}, "");
    case Local::State::undeclared: break;
  }
  if (node.binding->kind == Binding::Kind::var) {
    // In a loop, it has the last turn's value.
    if (memory_.is_in_loop()) lessons_.learn(lessons_.hoisted, node.binding);
    return undefined();
  }
  refuse(node.span, fmt::format("'{}' is used before its declaration", node.text),
         "move the declaration above this use");
}

Value Lowerer::global(const Node& node) {
  const std::string& name = node.text;
  if (node.binding != nullptr) {
    if (const auto key = math_alias(*node.binding)) return builtin_member("Math", *key, node);
  } else {
    if (name == "undefined") return undefined();
    if (name == "NaN") return scalar(ir::number(ir::not_a_number));
    if (name == "Infinity") return scalar(ir::number(ir::infinity));
  }
  if (const auto outer = program_.outer(entry_, node, module_.signature)) {
    const bool is_given = module_.signature.constants.contains(name) || bound_constants_.contains(name);
    if (is_given && std::holds_alternative<script::NotConstant>(*outer) && !syntax::is_callee(node))
      return named_constant(name, node);
    return outer_value(*outer, name, node, "pass it as an argument, or give " + spell(Setting::constant, name));
  }
  if (std::ranges::count(global_objects, name) != 0 || typed_array_named(name) != nullptr) return builtin(name);
  if (name == "console") refuse(node.span, "a kernel has no console", "return the value that you want to see");

  std::vector<std::string> visible = program_.added_function_names(entry_);
  visible.insert(visible.end(), global_objects.begin(), global_objects.end());
  for (const Node* scope = &node; scope != nullptr; scope = scope->parent) {
    for (const Binding* binding : scope->declared) visible.push_back(binding->name);
  }
  std::string help;
  if (std::ranges::any_of(ir::all_ops(), [&](const ir::OpInfo& op) { return op.in_math && op.name == name; })) {
    help = fmt::format("did you mean 'Math.{}'?", name);
  } else if (name == "parseInt") {
    help = "a kernel has no strings; to drop a fraction, use Math.trunc";
  } else if (name == "arguments") {
    help = "use a rest parameter, as in function (...values)";
  } else if (name == "thread" || name == "output" || name == "constants") {
    help = fmt::format("did you mean 'this.{}'?", name);
  } else if (module_.signature.constants.contains(name) ||
             std::ranges::count(program_.constant_names(entry_), name) != 0) {
    help = fmt::format("did you mean 'this.constants.{}'?", name);
  } else if (const auto near = syntax::near_miss(name, visible)) {
    help = fmt::format("did you mean '{}'?", *near);
  }
  refuse(node.span, fmt::format("unknown name '{}'", name), help);
}

void Lowerer::initialise(const Node& name, Value value) {
  const Binding& binding = *name.binding;
  Local& local = locals_[&binding];
  if (local.state == Local::State::reassigned && binding.kind == Binding::Kind::var) {
    return memory_.assign(local.slot, std::move(value), site(name), name.span);
  }
  local.state = Local::State::broken;
  const std::string variable = "user_" + binding.name;
  if (binding.reassigned && binding.kind != Binding::Kind::const_) {
    if (!value.is_aggregate()) memory_.to_number(value, name.span);
    local.slot = memory_.open_slot(site(name), binding.name);
    memory_.assign(local.slot, std::move(value), site(name), name.span);
    local.state = Local::State::reassigned;
    return;
  }
  if (value.kind == Value::Kind::scalar && !value.expr.is_constant()) {
    // Even a second name for a variable is kept, so that the shader reads like the source.
    const bool is_parameter =
        binding.kind == Binding::Kind::parameter && value.expr.is_scalar_load() && !value.expr.variable->is_mutable;
    if (is_parameter && value.expr.variable->storage == ir::Storage::parameter) value.expr.variable->name = variable;
    if (!is_parameter) {
      ir::Variable* named = module_.add_variable(variable, value.expr.type);
      if (const auto known = memory_.constant_value(value.expr)) memory_.note_constant(named, *known);
      code_.add(ir::assignment(named, std::exchange(value.expr, read(named)), name.span));
    }
  }
  local.value = memory_.hold(std::move(value), site(name), variable);
  local.state = Local::State::fixed;
}

Slot& Lowerer::assignable(const Node& name) {
  const auto found = locals_.find(name.binding);
  if (found == locals_.end()) {
    if (name.binding == nullptr) global(name);
    refuse(name.span,
           fmt::format("'{}' is outside the kernel, and all threads share it, so it cannot be assigned", name.text),
           "declare a variable inside the kernel");
  }
  if (name.binding->kind == Binding::Kind::const_) {
    refuse(name.span, fmt::format("'{}' is a const, and cannot be assigned", name.text), "declare it with let");
  }
  Local& local = found->second;
  if (local.state == Local::State::broken) refuse({}, "");
  if (local.state == Local::State::fixed)
    refuse(name.span, fmt::format("'{}' is a function, and functions are not values", name.text));
  if (local.state == Local::State::undeclared) {
    if (name.binding->kind == Binding::Kind::var) lessons_.learn(lessons_.hoisted, name.binding);
    refuse(name.span, fmt::format("'{}' is assigned before its declaration", name.text),
           "move the declaration above this use");
  }
  return local.slot;
}

void Lowerer::break_names_of(const Node& pattern) {
  if (const auto found = locals_.find(pattern.binding);
      found != locals_.end() && &pattern == pattern.binding->declaration) {
    found->second.state = Local::State::broken;
  }
  for (const Node* child : pattern.children) {
    if (child != nullptr) break_names_of(*child);
  }
}

}  // namespace kernelc::lower
