// An array method is a loop in the prelude that calls the user's function. This puts both in the place of the call,
// and removes the variables that only handed values along. What is left is the loop that one would write by hand, which
// is the form that the optimiser knows.
//
//   before: y = reduce(0)    reduce(first) { total = first; loop { total = add(total, a[k]) }; return total }
//   after:  total = 0; loop { total = total + a[k] }; y = total
#include "ir/inline.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

/// Puts the value of a temporary in the place of its reads, where that neither repeats work nor passes a write.
class Forwarder {
 public:
  Forwarder(const Module& module, VariableSet temporaries) : module_(module), temporaries_(std::move(temporaries)) {
    for_each_mention(module.kernel, [&](const Expr& e) { ++mentions_[e.variable]; });
  }

  void forward_in(Block& block) {
    for (std::size_t i = block.size(); i-- > 0;) {
      forward_in(block[i].body);
      forward_in(block[i].other);
      if (try_forward(block[i], std::span(block).subspan(i + 1)))
        block.erase(block.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

 private:
  bool try_forward(const Stmt& definition, std::span<Stmt> rest) {
    const Variable* temporary = definition.target.variable;
    const Expr& value = definition.value;
    if (!definition.assigns() || !temporaries_.contains(temporary) || temporary->rank() > 0 || !can_move(value))
      return false;
    const bool is_free = value.is_constant() || value.is_scalar_load();
    const std::size_t reads = mentions_[temporary] - 1;
    if (reads == 0 || (reads > 1 && !is_free)) return false;

    std::vector<Expr*> found;
    for (Stmt& stmt : rest) {
      const std::size_t before = found.size();
      for_each_expr(std::span(&stmt, 1), [&](Expr& e) {
        if (e.variable == temporary) found.push_back(&e);
      });
      // A statement with no other inside it has read its operands before it writes.
      const bool is_simple = stmt.body.empty() && stmt.other.empty() && !is_loop(stmt) && !has_effect(stmt.value);
      if (found.size() > before && !is_simple && !is_free) return false;
      if (found.size() == reads && is_simple) break;
      VariableSet written;
      collect_writes(stmt, written);
      if (reads_any(value, written)) return false;
      if (found.size() == reads) break;
    }
    if (found.size() != reads) return false;

    for (Expr* read : found) {
      const Fact fact = read->fact;
      *read = value;
      if (!value.is_constant()) read->fact = fact;
    }
    if (value.is_scalar_load()) mentions_[value.variable] += reads - 1;
    return true;
  }

  [[nodiscard]] bool can_move(const Expr& value) const {
    const bool may_fail = module_.signature.bounds == Bounds::error && any_node(value, is_guarded_read);
    return value.op != Op::any && !has_effect(value) && !may_fail;
  }

  const Module& module_;
  VariableSet temporaries_;
  std::unordered_map<const Variable*, std::size_t> mentions_;
};

/// Dissolves the blocks that nothing leaves.
void open_blocks(Block& code) {
  rewrite(code, [](Stmt& stmt, Block& out) {
    if (stmt.kind == Stmt::Kind::block) return append(out, labelled_if_left(stmt.label, std::move(stmt.body)));
    out.push_back(std::move(stmt));
  });
}

}  // namespace

void inline_callbacks(Module& module) {
  const auto is_chosen = [](const Function& function) { return function.is_array_glue; };
  const std::vector<Function*> functions = functions_from(module.kernel);
  if (std::ranges::none_of(functions, &Function::is_array_glue)) return;

  VariableSet temporaries;
  const auto first_new = static_cast<int>(module.variable_count());
  for (Function* function : functions) {
    if (!is_chosen(*function)) continue;
    for (Variable* parameter : function->parameters) {
      parameter->space = AddressSpace::local;
      temporaries.insert(parameter);
    }
    if (function->result != nullptr) temporaries.insert(function->result);
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.assigns() && stmt.target.variable->space == AddressSpace::local)
        temporaries.insert(stmt.target.variable);
    });
  }
  for (Function* function : functions) {
    const auto calls_chosen = [&](const Expr& e) { return e.op == Op::call && is_chosen(*e.callee); };
    if (is_chosen(*function) || !any_expr(function->body, calls_chosen)) continue;
    inline_calls(module, function->body, is_chosen);
    open_blocks(function->body);
  }
  for_each_mention(module.kernel, [&](const Expr& e) {
    if (e.variable->id >= first_new) temporaries.insert(e.variable);
  });
  Forwarder forwarder(module, std::move(temporaries));
  for (Function* function : functions_from(module.kernel)) forwarder.forward_in(function->body);
}

}  // namespace kernelc::passes
