// Links each identifier to the binding that it names.
#include <fmt/core.h>

#include <string_view>
#include <unordered_map>

#include "syntax/error_list.hpp"
#include "syntax/parse.hpp"
#include "syntax/walk.hpp"

namespace kernelc::syntax {
namespace {

using Names = std::unordered_map<std::string_view, Binding*>;

bool is_scope(const Node& node) {
  switch (node.kind) {
    case Kind::program:
    case Kind::function:
    case Kind::block:
    case Kind::for_:
    case Kind::for_of:
    case Kind::switch_: return true;
    default: return node.is(form::for_in) || node.is(form::catch_clause) || node.is(form::class_expression);
  }
}

bool holds_vars(const Node& scope) { return scope.kind == Kind::function || scope.kind == Kind::program; }
bool is_function_body(const Node& scope) { return scope.kind == Kind::block && scope.parent->kind == Kind::function; }

/// Whether JavaScript lets another `var` or function of the same name stand beside it.
bool may_repeat(const Binding& binding) {
  if (binding.kind == Binding::Kind::function) return holds_vars(*binding.scope) || is_function_body(*binding.scope);
  return binding.kind == Binding::Kind::var || binding.kind == Binding::Kind::parameter;
}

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
    for (const auto& [name, scope] : vars_) check_var(*name, *scope);
    for (const auto& [name, scope] : block_functions_) hoist_from_block(*name, *scope);
    errors_.throw_if_any();
    for (const Unit& unit : units) link(*unit.program);
  }

 private:
  void enter(Node& node) {
    if (is_scope(node)) scopes_.push_back(&node);
    if (node.kind == Kind::declarator) {
      declare_variables(node);
    } else if (node.kind == Kind::function_declaration) {
      declare_function(node);
    } else if (node.kind == Kind::function) {
      declare_parameters(node);
    } else if (node.is(form::import)) {
      for (std::size_t i = 1; i < node.children.size(); ++i) declare_other(node.children[i]);
    } else if (node.is(form::class_declaration) || node.is(form::class_expression) || node.is(form::catch_clause)) {
      declare_other(node.children[0]);
    }
  }

  void leave(Node& node) {
    if (!is_scope(node)) return;
    scopes_.pop_back();
    // A function expression's own name lies under its parameters and vars, and is in no `declared`.
    if (node.kind == Kind::function && !node.text.empty() && node.parent->kind != Kind::function_declaration &&
        find(node, node.text) == nullptr) {
      Node& name = arena_.nodes.emplace_back(
          Node{.kind = Kind::identifier, .span = node.span, .text = node.text, .parent = &node});
      name.binding = &add(node, name, Binding::Kind::function, &node);
    }
  }

  [[nodiscard]] Node& var_scope() const {
    auto scope = scopes_.rbegin();
    while (!holds_vars(**scope)) ++scope;
    return **scope;
  }

  [[nodiscard]] Binding* find(const Node& scope, std::string_view name) const {
    const auto names = names_.find(&scope);
    if (names == names_.end()) return nullptr;
    const auto found = names->second.find(name);
    return found == names->second.end() ? nullptr : found->second;
  }

  Binding& add(const Node& scope, const Node& name, Binding::Kind kind, const Node* value) {
    Binding& binding = arena_.bindings.emplace_back(
        Binding{.kind = kind, .name = name.text, .declaration = &name, .scope = &scope, .value = value});
    names_[&scope][binding.name] = &binding;
    return binding;
  }

  void report_repeat(const Node& name, const Node& other) {
    const bool is_later = name.span > other.span;
    errors_.add((is_later ? name : other).span, fmt::format("'{}' is already declared", name.text),
                "choose another name; or, to change the first, assign to it with no keyword",
                (is_later ? other : name).span, "first declared here");
  }

  void declare(Node& scope, Node& name, Binding::Kind kind, const Node* value) {
    const Binding candidate{.kind = kind, .scope = &scope};
    const bool is_global = is_shared_ && scope.kind == Kind::program;
    Binding* earlier = find(scope, name.text);
    if (earlier == nullptr && is_global && may_repeat(candidate)) {
      const auto shared = shared_.find(name.text);
      if (shared != shared_.end() && may_repeat(*shared->second)) earlier = names_[&scope][name.text] = shared->second;
    }
    if (earlier != nullptr) return redeclare(*earlier, name, candidate, value);

    name.binding = &add(scope, name, kind, value);
    scope.declared.push_back(name.binding);
    if (is_global) share(*name.binding);
    const bool is_under_parameters = is_function_body(scope) && kind != Binding::Kind::function;
    if (const Binding* outer = is_under_parameters ? find(*scope.parent, name.text) : nullptr) {
      if (outer->kind == Binding::Kind::parameter) report_repeat(name, *outer->declaration);
    }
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

  /// Files that each have a `const gpu` keep their own, and a third file can use neither.
  void share(Binding& binding) {
    const auto [slot, is_new] = shared_.try_emplace(binding.name, &binding);
    if (is_new) return;
    slot->second = &arena_.bindings.emplace_back(Binding{.kind = Binding::Kind::other,
                                                         .name = binding.name,
                                                         .declaration = binding.declaration,
                                                         .scope = binding.scope,
                                                         .reassigned = true});
  }

  void declare_variables(Node& declarator) {
    const std::string& keyword = declarator.parent->text;
    for_each_target(*declarator.children[0], [&](Node& name) {
      const Node* value = name.parent == &declarator ? declarator.children[1] : nullptr;
      if (keyword == "var") {
        vars_.emplace_back(&name, &var_scope());
        declare(var_scope(), name, Binding::Kind::var, value);
      } else {
        declare(*scopes_.back(), name, keyword == "let" ? Binding::Kind::let : Binding::Kind::const_, value);
      }
    });
  }

  void declare_function(Node& declaration) {
    Node& scope = *scopes_.back();
    declare(scope, *declaration.children[0], Binding::Kind::function, declaration.children[1]);
    if (!holds_vars(scope) && !is_function_body(scope))
      block_functions_.emplace_back(declaration.children[0], &var_scope());
  }

  void declare_parameters(Node& function) {
    for (std::size_t i = 1; i < function.children.size(); ++i) {
      for_each_target(*function.children[i], [&](Node& name) {
        // Callbacks outside kernels do repeat `_`, and sloppy JavaScript lets them.
        if (name.text == "_" && !function.is_arrow && find(function, name.text) != nullptr) return;
        declare(function, name, Binding::Kind::parameter, nullptr);
      });
    }
  }

  void declare_other(Node* pattern) {
    if (pattern == nullptr) return;
    for_each_target(*pattern, [&](Node& name) { declare(*scopes_.back(), name, Binding::Kind::other, nullptr); });
  }

  /// A `var` rises to its function, and may not pass a `let` of the same name on the way.
  void check_var(const Node& name, const Node& home) {
    for (const Node* above = name.parent; above != &home; above = above->parent) {
      const Binding* passed = above->is(form::catch_clause) ? nullptr : find(*above, name.text);
      if (passed != nullptr && !may_repeat(*passed)) report_repeat(name, *passed->declaration);
    }
  }

  /// In sloppy JavaScript, a function in a block also sets a `var` of its name once the block has run. That one is
  /// never constant, and it must hide an outer function, or a call would reach the wrong one.
  void hoist_from_block(const Node& name, const Node& home) {
    Binding* binding = home.kind == Kind::function ? find(home[0], name.text) : nullptr;
    if (binding == nullptr) binding = find(home, name.text);
    if (binding == nullptr) {
      add(home, name, Binding::Kind::other, nullptr).reassigned = true;
    } else if (binding->kind != Binding::Kind::parameter && may_repeat(*binding)) {
      binding->reassigned = true;
    }
  }

  void link(Node& program) {
    std::unordered_map<std::string_view, std::vector<Binding*>> visible;
    const auto set_visible = [&](const Node& scope, bool shown) {
      const auto names = is_scope(scope) ? names_.find(&scope) : names_.end();
      if (names == names_.end()) return;
      for (const auto& [name, binding] : names->second)
        shown ? visible[name].push_back(binding) : visible[name].pop_back();
    };
    const auto is_discriminant = [](const Node& node) {
      return is_first_child(node) && node.parent->kind == Kind::switch_;
    };
    walk(
        program,
        [&](Node& node) {
          if (node.kind != Kind::switch_) set_visible(node, true);
          if (node.kind != Kind::identifier) return;
          const std::vector<Binding*>& stack = visible[node.text];
          const auto shared = stack.empty() ? shared_.find(node.text) : shared_.end();
          if (!stack.empty()) refer(node, *stack.back());
          if (shared != shared_.end()) refer(node, *shared->second);
        },
        [&](Node& node) {
          set_visible(node, false);
          if (is_discriminant(node)) set_visible(*node.parent, true);
        });
  }

  static void refer(Node& name, Binding& binding) {
    name.binding = &binding;
    if (binding.declaration == &name) return;
    binding.references.push_back(&name);
    if (is_written(name)) binding.writes.push_back(&name);
    if (!binding.writes.empty() || is_given_a_value_again(name)) binding.reassigned = true;
  }

  /// The name of a second `var`, unless it is a bare `var a;`.
  static bool is_given_a_value_again(const Node& name) {
    const Node* target = &name;
    const auto is_part = [](const Node& node) {
      const Kind whole = node.parent->kind;
      return whole == Kind::array || whole == Kind::object || whole == Kind::spread ||
             (whole == Kind::property && is_first_child(node));
    };
    while (is_part(*target)) target = target->parent;
    const Node& declarator = *target->parent;
    if (declarator.kind != Kind::declarator || !is_first_child(*target)) return false;
    return declarator.children[1] != nullptr || is_written(*declarator.parent);
  }

  Arena& arena_;
  ErrorList errors_;
  std::unordered_map<const Node*, Names> names_;
  Names shared_;
  bool is_shared_ = false;
  std::vector<Node*> scopes_;
  /// Names, each with the function or program that it rises to.
  std::vector<std::pair<const Node*, const Node*>> vars_, block_functions_;
};

/// After `const { sin } = Math` or `const sin = Math.sin`, rewrites each `sin` as `Math.sin`. No later stage then
/// needs functions as values.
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
