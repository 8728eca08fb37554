#include "lower/environment.hpp"

#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

/// A `var` that is used only after its declaration, and within the same block, means what a `let` would.
bool acts_as_let(const Binding& binding) {
  const Node* declarator = declarator_of(binding);
  if (declarator == nullptr) return false;
  const Node& holder = *declarator->parent->parent;
  const bool is_in_header = holder.children[0] == declarator->parent;
  const bool is_in_scope =
      holder.kind == Kind::for_ ? is_in_header : holder.kind == Kind::block || holder.kind == Kind::case_;
  if (holder.kind == Kind::for_of ? !is_in_header : !is_in_scope || declarator->children[1] == nullptr) return false;
  const auto begin = holder.kind == Kind::for_of ? holder[1].span.end : declarator->span.end;
  return std::ranges::all_of(binding.references, [&](const Node* use) {
    return use->span.begin >= begin && use->span.end <= holder.span.end;
  });
}

Finding hoisted(const Binding& binding) { return {Finding::hoisted, {.node = binding.declaration}}; }

}  // namespace

const Node* declarator_of(const Binding& binding) {
  const Node* node = binding.declaration;
  while (node != nullptr && node->kind != Kind::declarator && node->kind != Kind::function) node = node->parent;
  return node != nullptr && node->kind == Kind::declarator ? node : nullptr;
}

Environment::Environment(Memory& memory, Environment* parent, Site scope)
    : memory_(memory), parent_(parent), site_(scope), since_(memory.borrows.now()) {
  for (const Binding* binding : scope.node->declared) {
    Meaning& meaning = bindings_[binding];
    if (binding->kind == Binding::Kind::function)
      meaning.emplace<Value>(Callable{binding->name, binding->value, site_, since_});
    if (binding->kind != Binding::Kind::var) continue;
    if (binding->value != nullptr && binding->value->kind == Kind::function && !binding->reassigned) {
      meaning.emplace<Value>(Callable{binding->name, binding->value, site_, since_});
      continue;
    }
    if (acts_as_let(*binding) && !memory.inference.holds(hoisted(*binding))) continue;
    const Site site{site_.path, binding->declaration};
    meaning.emplace<Slot>(memory, site, binding->name).assign(undefined(), site);
  }
}

/// A function that uses nothing of the scopes nearest to it is the same function each time that they are entered.
Callable Environment::close_over(std::string name, const Node& source) const {
  std::set<const Binding*> used;
  bool uses_this = false;
  syntax::any_node(source, [&](const Node& node) {
    uses_this = uses_this || (source.is_arrow && (node.kind == Kind::this_ || node.is("super")));
    used.insert(node.binding);
    return false;
  });
  for (const Environment* scope = this; scope != nullptr; scope = scope->parent_) {
    const auto is_used = [&](const auto& declared) { return used.contains(declared.first); };
    if (syntax::is_class(source) || (uses_this && scope->has_this) || std::ranges::any_of(scope->bindings_, is_used))
      return {std::move(name), &source, scope->site_, scope->since_};
  }
  return {std::move(name), &source};
}

Environment* Environment::of(const Node* node) {
  return site_.node == node ? this : parent_ != nullptr ? parent_->of(node) : nullptr;
}

Environment* Environment::owner_of_this() {
  return has_this ? this : parent_ != nullptr ? parent_->owner_of_this() : nullptr;
}

Environment* Environments::around(const Callable& function) {
  if (!function.scope) return nullptr;
  if (const auto found = by_site_.find(*function.scope); found != by_site_.end()) return found->second;
  refuse({},
         "this calls a function that an earlier turn of the loop has made, and a GPU has only one copy of the "
         "variables that it uses",
         "keep the values that it needs in its place, and pass them to one function");
}

Environment::Meaning* Environment::find(const Binding* binding) {
  for (Environment* scope = this; scope != nullptr; scope = scope->parent_) {
    if (const auto found = scope->bindings_.find(binding); found != scope->bindings_.end()) return &found->second;
  }
  return nullptr;
}

Value Environment::read(const Node& name) {
  const Meaning* meaning = find(name.binding);
  if (const auto* value = std::get_if<Value>(meaning)) return *value;
  if (const auto* slot = std::get_if<Slot>(meaning)) return slot->read(name.span);
  if (std::holds_alternative<Poisoned>(*meaning)) abandon_statement();
  if (name.binding->kind != Binding::Kind::var)
    refuse(name.span, fmt::format("'{}' is used before its declaration", name.text),
           "move the declaration above this use");
  // In a loop, it has the last turn's value.
  if (memory_.borrows.is_in_loop()) memory_.inference.learn(hoisted(*name.binding));
  return undefined();
}

void Environment::declare(const Node& name, Value value) {
  const Binding& binding = *name.binding;
  const Site site{site_.path, &name};
  Meaning& meaning = *find(&binding);
  if (auto* hoisted_slot = std::get_if<Slot>(&meaning)) return hoisted_slot->assign(std::move(value), site);
  meaning = Poisoned{};  // It stays so if the value is refused.
  if (binding.reassigned && binding.kind != Binding::Kind::const_) {
    Slot slot(memory_, site, binding.name);
    slot.assign(std::move(value), site);
    meaning = std::move(slot);
    return;
  }
  const std::string variable = "user_" + binding.name;
  if (auto* held = value.as<Scalar>(); held != nullptr && !held->expr.is_constant()) {
    Expr& expr = held->expr;
    if (binding.kind != Binding::Kind::parameter || !expr.is_scalar_load() || expr.variable->is_mutable) {
      // Even a second name for a variable is kept, so that the shader reads like the source.
      ir::Variable* named = memory_.module.add_variable(variable, expr.type);
      memory_.note_if_constant(named, expr);
      memory_.code.add(ir::assignment(named, std::exchange(expr, lower::read(named)), name.span));
    } else if (expr.variable->space == ir::AddressSpace::parameter) {
      expr.variable->name = variable;
    }
  }
  meaning = memory_.hold(std::move(value), site, variable);
}

bool Environment::declare_function(const Binding& binding) {
  if (binding.value == nullptr || binding.value->kind != Kind::function || binding.reassigned) return false;
  find(&binding)->emplace<Value>(close_over(binding.name, *binding.value));
  return true;
}

Slot& Environment::assignable(const Node& name) {
  if (name.binding->kind == Binding::Kind::const_)
    refuse(name.span, fmt::format("'{}' is a const, and cannot be assigned", name.text), "declare it with let");
  Meaning* meaning = find(name.binding);
  if (auto* slot = std::get_if<Slot>(meaning)) return *slot;
  if (std::holds_alternative<Poisoned>(*meaning)) abandon_statement();
  if (std::holds_alternative<Value>(*meaning))
    refuse(name.span, fmt::format("'{}' is declared as a function, and cannot be assigned", name.text),
           "declare it with let");
  if (name.binding->kind == Binding::Kind::var) memory_.inference.learn(hoisted(*name.binding));
  refuse(name.span, fmt::format("'{}' is assigned before its declaration", name.text),
         "move the declaration above this use");
}

void Environment::poison(const Node& declaration) {
  Meaning* meaning = find(declaration.binding);
  if (meaning != nullptr && &declaration == declaration.binding->declaration) *meaning = Poisoned{};
  for (const Node* child : declaration.children) {
    if (child != nullptr) poison(*child);
  }
}

}  // namespace kernelc::lower
