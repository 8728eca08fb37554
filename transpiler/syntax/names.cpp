// Links each identifier to the binding that it names.
#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "syntax/parse_steps.hpp"
#include "syntax/walk.hpp"

namespace kernelc::syntax {
namespace {

/// A switch is one too, but only after its discriminant.
bool is_scope(const Node& node) {
  return node.kind == Kind::program || node.kind == Kind::function || node.kind == Kind::block ||
         node.kind == Kind::for_ || node.kind == Kind::for_of || node.is(form::for_in) || node.is(form::catch_clause) ||
         node.is(form::class_expression);
}

bool holds_vars(const Node& scope) { return scope.kind == Kind::function || scope.kind == Kind::program; }
bool is_function_body(const Node& scope) { return scope.kind == Kind::block && scope.parent->kind == Kind::function; }

/// Whether JavaScript lets another `var` or function of the same name stand beside it.
bool may_repeat(const Binding& binding) {
  if (binding.kind == Binding::Kind::function) return holds_vars(*binding.scope) || is_function_body(*binding.scope);
  return binding.kind == Binding::Kind::var || binding.kind == Binding::Kind::parameter;
}

struct Scope {
  Node* node = nullptr;
  Scope* outer = nullptr;
  std::unordered_map<std::string_view, Binding*> names;

  [[nodiscard]] Binding* find(std::string_view name) const {
    const auto found = names.find(name);
    return found == names.end() ? nullptr : found->second;
  }
};

/// Declares everything first, since a name may be used above its declaration, or in another unit.
class Binder {
 public:
  Binder(const Sources& sources, Arena& arena) : arena_(arena), errors_(sources) {}

  void run(const std::vector<Unit>& units) {
    for (const Unit& unit : units) {
      is_shared_ = unit.shares_names;
      walk(
          *unit.program, [&](Node& node) { enter(node); }, [&](Node& node) { leave(node); });
    }
    for (const auto& [name, scope] : vars_) check_var(*name, scope);
    for (const auto& [name, scope] : block_functions_) hoist_from_block(*name, scope);
    errors_.throw_if_any();
    for (const auto& [name, scope] : identifiers_) link(*name, scope);
  }

 private:
  void open(Node& node) { current_ = &scopes_.emplace_back(Scope{&node, current_}); }

  void enter(Node& node) {
    if (is_scope(node)) open(node);
    if (node.kind == Kind::identifier) {
      identifiers_.emplace_back(&node, current_);
    } else if (node.kind == Kind::declarator) {
      declare_variables(node);
    } else if (node.kind == Kind::function_declaration) {
      declare(*current_, *node.children[0], Binding::Kind::function, node.children[1]);
      const bool is_in_block = !holds_vars(*current_->node) && !is_function_body(*current_->node);
      if (is_in_block) block_functions_.emplace_back(node.children[0], current_);
    } else if (node.kind == Kind::function) {
      declare_parameters(node);
    } else if (node.is(form::import)) {
      for (std::size_t i = 1; i < node.children.size(); ++i) declare_other(node.children[i]);
    } else if (is_class(node) && node.children[0] != nullptr) {
      declare(*current_, *node.children[0], Binding::Kind::other, &node);
    } else if (node.is(form::catch_clause)) {
      declare_other(node.children[0]);
    }
  }

  void leave(Node& node) {
    // A function expression's own name lies under its parameters and vars, and is in no `declared`.
    if (node.kind == Kind::function && !node.text.empty() && node.parent->kind != Kind::function_declaration &&
        current_->find(node.text) == nullptr) {
      Node& name = arena_.nodes.emplace_back(
          Node{.kind = Kind::identifier, .span = node.span, .text = node.text, .parent = &node});
      name.binding = &add(*current_, name, Binding::Kind::function, &node);
    }
    if (current_->node == &node) current_ = current_->outer;
    if (is_first_child(node) && node.parent->kind == Kind::switch_) open(*node.parent);
  }

  Binding& add(Scope& scope, const Node& name, Binding::Kind kind, const Node* value) {
    Binding& binding = arena_.bindings.emplace_back(
        Binding{.kind = kind, .name = name.text, .declaration = &name, .scope = scope.node, .value = value});
    scope.names[binding.name] = &binding;
    return binding;
  }

  void report_repeat(const Node& name, const Node& other) {
    const bool is_later = name.span > other.span;
    errors_.add((is_later ? name : other).span, fmt::format("'{}' is already declared", name.text),
                "choose another name; or, to change the first, assign to it with no keyword",
                (is_later ? other : name).span, "first declared here");
  }

  void declare(Scope& scope, Node& name, Binding::Kind kind, const Node* value) {
    const Binding candidate{.kind = kind, .scope = scope.node};
    const bool is_global = is_shared_ && scope.outer == &shared_;
    Binding* shared = is_global ? shared_.find(name.text) : nullptr;
    if (shared != nullptr && may_repeat(*shared) && may_repeat(candidate)) scope.names.try_emplace(name.text, shared);
    if (Binding* earlier = scope.find(name.text)) return redeclare(*earlier, name, candidate, value);

    name.binding = &add(scope, name, kind, value);
    scope.node->declared.push_back(name.binding);
    if (is_global) shared_.names[name.text] = name.binding;
    // Files that each have a `const gpu` keep their own, and a third file can use neither.
    if (shared != nullptr) {
      Binding& neither = add(shared_, name, Binding::Kind::other, nullptr);
      neither.scope = scope.node;
      neither.reassigned = true;
    }
    const bool is_under_parameters = is_function_body(*scope.node) && kind != Binding::Kind::function;
    const Binding* outer = is_under_parameters ? scope.outer->find(name.text) : nullptr;
    if (outer != nullptr && outer->kind == Binding::Kind::parameter) report_repeat(name, *outer->declaration);
  }

  void redeclare(Binding& earlier, const Node& name, const Binding& again, const Node* value) {
    const bool both_functions = earlier.kind == Binding::Kind::function && again.kind == Binding::Kind::function;
    if (both_functions) {
      earlier.value = value;
    } else if (again.kind == Binding::Kind::parameter || !may_repeat(earlier) || !may_repeat(again)) {
      report_repeat(name, *earlier.declaration);
    } else if (again.kind == Binding::Kind::function) {
      earlier.reassigned = true;
    }
  }

  void declare_variables(Node& declarator) {
    const std::string& keyword = declarator.parent->text;
    for_each_target(*declarator.children[0], [&](Node& name) {
      const Node* value = name.parent == &declarator ? declarator.children[1] : nullptr;
      if (keyword != "var") {
        return declare(*current_, name, keyword == "let" ? Binding::Kind::let : Binding::Kind::const_, value);
      }
      Scope* home = current_;
      while (!holds_vars(*home->node)) home = home->outer;
      declare(*home, name, Binding::Kind::var, value);
      vars_.emplace_back(&name, current_);
      if (declarator.children[1] != nullptr || is_written(*declarator.parent)) vars_with_values_.insert(&name);
    });
  }

  void declare_parameters(Node& function) {
    for (std::size_t i = 1; i < function.children.size(); ++i) {
      for_each_target(*function.children[i], [&](Node& name) {
        // Callbacks outside kernels do repeat `_`, and sloppy JavaScript lets them.
        if (name.text == "_" && !function.is_arrow && current_->find(name.text) != nullptr) return;
        declare(*current_, name, Binding::Kind::parameter, nullptr);
      });
    }
  }

  void declare_other(Node* pattern) {
    if (pattern == nullptr) return;
    for_each_target(*pattern, [&](Node& name) { declare(*current_, name, Binding::Kind::other, nullptr); });
  }

  /// A `var` rises to its function, and may not pass a `let` of the same name on the way.
  void check_var(const Node& name, const Scope* scope) {
    for (; !holds_vars(*scope->node); scope = scope->outer) {
      const Binding* passed = scope->node->is(form::catch_clause) ? nullptr : scope->find(name.text);
      if (passed != nullptr && !may_repeat(*passed)) report_repeat(name, *passed->declaration);
    }
  }

  /// In sloppy JavaScript, a function in a block also sets a `var` of its name once the block has run. That one is
  /// never constant, and it must hide an outer function, or a call would reach the wrong one.
  void hoist_from_block(const Node& name, Scope* scope) {
    Binding* binding = nullptr;
    for (; !holds_vars(*scope->node); scope = scope->outer) {
      if (is_function_body(*scope->node)) binding = scope->find(name.text);
    }
    if (binding == nullptr) binding = scope->find(name.text);
    if (binding == nullptr) {
      add(*scope, name, Binding::Kind::other, nullptr).reassigned = true;
    } else if (binding->kind != Binding::Kind::parameter && may_repeat(*binding)) {
      binding->reassigned = true;
    }
  }

  void link(Node& name, const Scope* scope) const {
    Binding* binding = nullptr;
    for (; binding == nullptr && scope != nullptr; scope = scope->outer) binding = scope->find(name.text);
    name.binding = binding;
    if (binding == nullptr || binding->declaration == &name) return;
    binding->references.push_back(&name);
    if (is_written(name)) binding->writes.push_back(&name);
    if (!binding->writes.empty() || vars_with_values_.contains(&name)) binding->reassigned = true;
  }

  Arena& arena_;
  ErrorList errors_;
  Scope shared_;  ///< Around every unit: the top-level names of those that share them.
  std::deque<Scope> scopes_;
  Scope* current_ = &shared_;
  bool is_shared_ = false;
  /// Names, each with the scope that it stands in.
  std::vector<std::pair<Node*, Scope*>> identifiers_, vars_, block_functions_;
  std::unordered_set<const Node*> vars_with_values_;
};

/// After `const { sin } = Math` or `const sin = Math.sin`, rewrites each `sin` that is called as `Math.sin`. The
/// call is then known even where the declaration is not.
void expand_math_alias(const Node& declarator, Arena& arena) {
  const auto expand = [&](const Node& name, const std::string& member) {
    if (name.kind != Kind::identifier || name.binding->reassigned || name.binding->declaration != &name) return;
    std::erase_if(name.binding->references, [&](const Node* reference) {
      if (!is_callee(*reference)) return false;
      Node& use = *reference->parent->children[0];
      Node& math =
          arena.nodes.emplace_back(Node{.kind = Kind::identifier, .span = use.span, .text = "Math", .parent = &use});
      use = {.kind = Kind::member, .span = use.span, .text = member, .parent = use.parent, .children = {&math}};
      return true;
    });
  };
  const Node* value = declarator.children[1];
  if (value == nullptr) return;
  if (value->kind == Kind::member && is_global((*value)[0], "Math")) expand(declarator[0], value->text);
  if (declarator[0].kind != Kind::object || !is_global(*value, "Math")) return;
  for (const Node* part : declarator[0].children) {
    if (part->kind == Kind::property && part->children[1] == nullptr) expand((*part)[0], part->text);
  }
}

}  // namespace

void resolve_names(const std::vector<Unit>& units, const Sources& sources, Arena& arena) {
  Binder(sources, arena).run(units);
  for (const Unit& unit : units) {
    walk(*unit.program, [&](const Node& node) {
      if (node.kind == Kind::declarator) expand_math_alias(node, arena);
    });
  }
}

}  // namespace kernelc::syntax
