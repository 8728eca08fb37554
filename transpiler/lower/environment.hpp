// A lexical scope: what each of its names stands for, and the scope around it. A function keeps the environment that it
// was made in, and each call of it starts a child of that one.
#pragma once

#include "lower/slots.hpp"

namespace kernelc::lower {

class Environment {
 public:
  /// Hoists the scope's functions and `var`s. Those functions point here, so an environment must stay where it is.
  Environment(Memory& memory, Environment* parent, Site scope);

  /// Ends the scope, and gives its parent. A function that outlives the scope no longer sees its variables: JavaScript
  /// makes new ones each time that the scope is entered, and a shader has only one of each.
  Environment* close();

  /// Whether this scope, or one around it, declares the name.
  bool has(const Node& name) { return find(name.binding) != nullptr; }

  // These take an identifier for which has() holds.

  Value read(const Node& name);
  /// Gives a variable its first value.
  void declare(const Node& name, Value value);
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
  int path_;
  std::unordered_map<const Binding*, Meaning> bindings_;
};

/// The `target = value` that declares a variable, or null for a parameter or a function.
const Node* declarator_of(const Binding& binding);

/// Whether `name` is the target of a declaration or an assignment whose value never meets an earlier one: no read of
/// the variable can see either of them, depending on the path. See live_ranges.cpp.
bool starts_live_range(const Node& name);

}  // namespace kernelc::lower
