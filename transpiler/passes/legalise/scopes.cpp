// The IR has no declarations, and a shader needs them. Each variable is declared in the innermost block that holds all
// its uses, at its first assignment where it can be. One that several functions name becomes a global, which is safe
// since nothing recurses.
//
//   before: if (c) { t = a; u = t } else { u = 0 }
//   after:  declare u; if (c) { declare t = a; u = t } else { u = 0 }
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

bool needs_scope(const Variable& variable) { return variable.is_private() || variable.space == AddressSpace::thread; }

/// Declares one function's local variables.
class Declarer {
 public:
  explicit Declarer(const Block& body) {
    for_each_mention(body, [&](const Expr& e) { ++mentions_[e.variable]; });
    for_each_stmt(body, [&](const Stmt& stmt) { ++assignments_[stmt.target.variable]; });
  }

  /// Declares those that only this block names, and adds each mention of any other to `outer`.
  void declare_in(Block& block, std::vector<Variable*>& outer) {
    std::vector<std::vector<Variable*>> named(block.size());
    std::unordered_map<const Variable*, std::vector<std::size_t>> positions;
    for (std::size_t i = 0; i < block.size(); ++i) {
      collect(block[i], named[i]);
      for (const Variable* variable : named[i]) positions[variable].push_back(i);
    }
    Block out;
    for (std::size_t i = 0; i < block.size(); ++i) {
      for (Variable* variable : named[i]) {
        const std::vector<std::size_t>& here = positions[variable];
        if (here.size() < mentions_[variable]) {
          outer.push_back(variable);
        } else if (declared_.insert(variable).second) {
          declare(variable, block[i], here.back() == i + 1 && is_loop(block[i + 1]), out);
        }
      }
      if (block[i].kind != Stmt::Kind::assign || block[i].value.op != Op::any) out.push_back(std::move(block[i]));
    }
    block = std::move(out);
  }

 private:
  void collect(Stmt& stmt, std::vector<Variable*>& named) {
    for_each_own_node(stmt, [&](const Expr& e) {
      if (e.variable != nullptr && e.variable->space == AddressSpace::local) named.push_back(e.variable);
    });
    declare_in(stmt.body, named);
    if (!is_loop(stmt)) return declare_in(stmt.other, named);
    // A loop's step stands in its header, where nothing can be declared.
    for (Stmt& step : stmt.other) collect(step, named);
  }

  /// In the first statement that names the variable, if that sets it, and else before that statement.
  void declare(Variable* variable, Stmt& first, bool ends_in_next_loop, Block& before) {
    const bool is_set_there = first.kind == Stmt::Kind::assign && first.target.variable == variable &&
                              first.target.args.empty() &&
                              !any_node(first.value, [&](const Expr& e) { return e.variable == variable; });
    variable->is_mutable =
        !is_set_there || assignments_[variable] > 1 || first.value.op == Op::any || variable->rank() > 0;
    Stmt& declaration = is_set_there ? first : before.emplace_back(assignment(variable, any(variable->type)));
    declaration.kind = Stmt::Kind::declare;
    declaration.starts_for = is_set_there && ends_in_next_loop;
  }

  std::unordered_map<const Variable*, std::size_t> mentions_;
  std::unordered_map<const Variable*, int> assignments_;
  VariableSet declared_;
};

}  // namespace

VariableSet shared_variables(const std::vector<Function*>& functions) {
  std::unordered_map<const Variable*, const Function*> owners;
  VariableSet shared;
  for (const Function* function : functions) {
    const auto note = [&](const Variable* variable) {
      if (needs_scope(*variable) && owners.try_emplace(variable, function).first->second != function)
        shared.insert(variable);
    };
    std::ranges::for_each(function->parameters, note);
    for_each_mention(function->body, [&](const Expr& e) { note(e.variable); });
  }
  return shared;
}

void place_variables(Module& module) {
  const auto functions = functions_from(module.entry);
  const VariableSet shared = shared_variables(functions);
  for (Function* function : functions) {
    for (Variable*& parameter : function->parameters) {
      if (!shared.contains(parameter)) continue;
      Variable* global = std::exchange(parameter, module.copy_variable(*parameter));
      parameter->space = AddressSpace::parameter;
      prepend(function->body, assignment(global, load(parameter)));
    }
    // A closure on a path that is never taken may name a parameter of a function that is gone.
    const auto is_orphan = [&](const Variable* variable) {
      return variable->space == AddressSpace::parameter && std::ranges::count(function->parameters, variable) == 0;
    };
    for_each_mention(function->body, [&](const Expr& e) {
      AddressSpace& space = e.variable->space;
      if (shared.contains(e.variable)) {
        space = AddressSpace::global;
      } else if (space == AddressSpace::result || space == AddressSpace::thread || is_orphan(e.variable)) {
        space = AddressSpace::local;
      }
    });
    std::vector<Variable*> undeclared;
    Declarer(function->body).declare_in(function->body, undeclared);
  }
}

}  // namespace kernelc::passes
