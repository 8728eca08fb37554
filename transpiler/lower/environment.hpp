// A lexical scope: what each of its names stands for, and the scope around it. A function keeps the environment that it
// was made in, and each call of it starts a child of that one. Each call of a helper has its own copy of the helper's
// variables, so a function may outlive the call that made it.
#pragma once

#include <deque>

#include "lower/slots.hpp"

namespace kernelc::lower {

class Environment {
 public:
  /// Hoists the scope's functions and `var`s.
  Environment(Memory& memory, Environment* parent, Site scope);

  [[nodiscard]] Environment* parent() const { return parent_; }
  [[nodiscard]] Site site() const { return site_; }
  /// Each turn of a loop has its own copy of the variables in its header.
  void renew() { since_ = memory_.borrows.now(); }
  /// A function or a class that is made in this scope.
  [[nodiscard]] Callable close_over(std::string name, const Node& source) const;
  /// The scope, from this one outwards, that is of this node; or null.
  Environment* of(const Node* node);
  /// The one that gives `this` its meaning, or null.
  Environment* owner_of_this();

  /// Set in a function that is no arrow, and for the initialiser of a field. A null receiver is the kernel's `this`.
  bool has_this = false;
  std::shared_ptr<Value> receiver;
  /// The static fields of a class that the kernel makes.
  Record statics;

  /// Whether this scope, or one around it, declares the name.
  bool has(const Node& name) { return find(name.binding) != nullptr; }

  // These take an identifier for which has() holds.

  Value read(const Node& name);
  /// Gives a variable its first value.
  void declare(const Node& name, Value value);
  /// Adds a name that the scope's node does not declare.
  void define(const Binding& binding, Value value) { bindings_[&binding] = std::move(value); }
  /// If the name stands for one function all its life, binds it to that, as made in this scope, and returns true.
  bool declare_function(const Binding& binding);
  /// Refuses a name that cannot be assigned.
  Slot& assignable(const Node& name);
  /// After a refused declaration, keeps each use of its names from being one more error.
  void poison(const Node& declaration);

 private:
  struct Undeclared {};
  struct Poisoned {};
  /// A name that is never reassigned is just another name for its Value.
  using Meaning = std::variant<Undeclared, Poisoned, Value, Slot>;

  Meaning* find(const Binding* binding);

  Memory& memory_;
  Environment* parent_;
  Site site_;
  int since_;
  std::unordered_map<const Binding*, Meaning> bindings_;
};

/// All the scopes of a round. A function names its own by its site, which stays the same in the next round.
class Environments {
 public:
  explicit Environments(Memory& memory) : memory_(memory) {}

  Environment& enter(Environment* parent, Site scope) {
    return *(by_site_[scope] = &all_.emplace_back(memory_, parent, scope));
  }
  /// The one that the function was made in. Null outside the kernel.
  Environment* around(const Callable& function);

 private:
  Memory& memory_;
  std::deque<Environment> all_;
  std::map<Site, Environment*> by_site_;
};

/// The `target = value` that declares a variable, or null for a parameter or a function.
const Node* declarator_of(const Binding& binding);

/// Whether `name` is the target of a declaration or an assignment whose value never meets an earlier one: no read of
/// the variable can see either of them, depending on the path. See live_ranges.cpp.
bool starts_live_range(const Node& name);

}  // namespace kernelc::lower
