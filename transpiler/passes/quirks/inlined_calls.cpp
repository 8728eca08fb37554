// Every driver inlines every call, and its compile time grows faster than the code that results. So where one large
// helper is called several times in a row, as for the normal of a distance field, the calls become the turns of one
// loop.
//
//   before: a = f(p); rest; b = f(q)
//   after:  for turn in 0, 1 { if (turn == 0) { x = p }; if (turn == 1) { a = r; rest; x = q }; r = f(x) }; b = r
#include <bit>
#include <set>

#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

/// In operations, with calls inlined. A smaller helper gains more from being inlined than the compile time costs.
constexpr double large_function = 2000;
constexpr std::size_t fewest_calls = 3;

/// For each variable of one function and its callees, the one that stands in its place in another.
using Renaming = std::map<Variable*, Variable*, ById>;

/// Each call has its own copy of a helper. This tells whether two copies differ only in their private variables.
class Matcher {
 public:
  static std::optional<Renaming> match(const Function& a, const Function& b) {
    Matcher matcher;
    return matcher.same(a, b) ? std::optional(std::move(matcher.renaming_)) : std::nullopt;
  }

 private:
  template <typename T>
  bool same(const std::vector<T>& a, const std::vector<T>& b) {
    return std::ranges::equal(a, b, [&](const T& x, const T& y) { return same(x, y); });
  }

  bool same(const Function& a, const Function& b) {
    if (&a == &b || !visited_.emplace(&a, &b).second) return true;
    return same(a.result, b.result) && same(a.parameters, b.parameters) && same(a.body, b.body);
  }

  bool same(const Stmt& a, const Stmt& b) {
    const auto is_precise = [](const Stmt& stmt) { return stmt.assigns() && stmt.target.variable->is_precise; };
    return a.kind == b.kind && is_precise(a) == is_precise(b) &&
           labels_.try_emplace(a.label, b.label).first->second == b.label && same(a.target, b.target) &&
           same(a.value, b.value) && same(a.body, b.body) && same(a.other, b.other);
  }

  bool same(const Expr& a, const Expr& b) {
    return a.op == b.op && a.type == b.type &&
           std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value) &&
           same(a.variable, b.variable) && same(a.args, b.args) && (a.op != Op::call || same(*a.callee, *b.callee));
  }

  bool same(Variable* a, Variable* b) {
    if (a == nullptr || b == nullptr || !a->is_private() || !b->is_private()) return a == b;
    return a->type == b->type && a->shape == b->shape && renaming_.try_emplace(a, b).first->second == b &&
           originals_.try_emplace(b, a).first->second == a;
  }

  Renaming renaming_;
  Renaming originals_;
  std::map<int, int> labels_;
  std::set<std::pair<const Function*, const Function*>> visited_;
};

/// The variables that a function and its callees set for themselves. It takes all its others from the caller.
VariableSet own_variables(Function& root) {
  VariableSet own;
  for (const Function* function : functions_from(&root)) {
    own.insert(function->result);
    own.insert(function->parameters.begin(), function->parameters.end());
    for_each_stmt(function->body, [&](const Stmt& stmt) { own.insert(stmt.target.variable); });
  }
  return own;
}

/// The variables that more than one function assigns, and that so belong to none.
VariableSet set_by_several(const std::vector<Function*>& functions) {
  std::unordered_map<const Variable*, const Function*> first_setters;
  VariableSet several;
  for (const Function* function : functions) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.assigns() && first_setters.try_emplace(stmt.target.variable, function).first->second != function)
        several.insert(stmt.target.variable);
    });
  }
  return several;
}

/// One of the calls that a loop stands for.
struct Turn {
  std::size_t position;
  Renaming inputs;  ///< What it reads in place of the first call's variables, where that differs.
};

double size_of_body(const Function& function) {
  double size = 0;
  for (const Stmt& stmt : function.body) size += inlined_size(stmt);
  return size;
}

bool is_large_call(const Expr& e) {
  return e.op == Op::call && e.callee->is_pure && size_of_body(*e.callee) >= large_function;
}

/// The call at `first`, and the like ones that follow it closely.
std::vector<Turn> find_turns(const Block& block, std::size_t first) {
  const auto is_call = [&](const Stmt& stmt) { return stmt.assigns() && is_large_call(stmt.value); };
  const auto must_stay = [](const Stmt& stmt) { return stmt.is_jump() || stmt.kind == Stmt::Kind::barrier; };
  if (!is_call(block[first])) return {};
  Function& callee = *block[first].value.callee;
  const VariableSet own = own_variables(callee);
  std::vector<Turn> turns{{first, {}}};
  // A CPU's driver runs both arms of a branch, so what stands between the calls runs in every turn.
  double room = size_of_body(callee) / 4;
  for (std::size_t i = first + 1; i < block.size() && room > 0; ++i) {
    const Stmt& stmt = block[i];
    if (must_stay(stmt) || any_stmt(stmt.body, must_stay) || any_stmt(stmt.other, must_stay)) break;
    auto inputs = is_call(stmt) ? Matcher::match(callee, *stmt.value.callee) : std::nullopt;
    if (!inputs) {
      room -= inlined_size(stmt);
      continue;
    }
    std::erase_if(*inputs, [&](const auto& pair) { return own.contains(pair.first) || pair.first == pair.second; });
    if (std::ranges::any_of(*inputs, [](const auto& pair) { return pair.first->rank() > 0; })) break;
    turns.push_back({i, std::move(*inputs)});
  }
  return turns;
}

/// Makes the callee read a new variable for each that differs between the turns.
Renaming add_stand_ins(Module& module, Function& callee, const std::vector<Turn>& turns) {
  Renaming stand_ins;
  for (const Turn& turn : turns) {
    for (const auto& [input, other] : turn.inputs) {
      if (!stand_ins.contains(input)) stand_ins[input] = module.add_mutable(input->name, input->type);
    }
  }
  for (Function* function : functions_from(&callee)) {
    for_each_mention(function->body, [&](Expr& e) {
      if (const auto found = stand_ins.find(e.variable); found != stand_ins.end()) e.variable = found->second;
    });
  }
  return stand_ins;
}

/// `started` has the variables that the code so far has assigned, and those that outlive any function.
void add_turns(Builder& code, Block& block, const std::vector<Turn>& turns, VariableSet& started) {
  Function* callee = block[turns.front().position].value.callee;
  const Renaming stand_ins = add_stand_ins(code.module, *callee, turns);
  std::vector<Expr> arguments;
  for (const Variable* parameter : callee->parameters)
    arguments.push_back(load(code.module.add_mutable("argument", parameter->type)));

  // What one turn sets for a later one, or for the code after the loop, must begin its life before the loop.
  const Expr result = code.var("returned", any(callee->result->type));
  const Block rolled(block.begin() + static_cast<std::ptrdiff_t>(turns.front().position),
                     block.begin() + static_cast<std::ptrdiff_t>(turns.back().position));
  for_each_stmt(rolled, [&](const Stmt& stmt) {
    Variable* variable = stmt.target.variable;
    if (stmt.assigns() && variable->is_private() && variable->space != AddressSpace::parameter &&
        started.insert(variable).second)
      code.add(assignment(variable, any(variable->type)));
  });

  code.count("turn", integer(0), integer(std::ssize(turns)), 1, [&](const Expr& counter) {
    for (std::size_t i = 0; i < turns.size(); ++i) {
      code.when(equal(counter, static_cast<double>(i)), [&] {
        if (i > 0) {
          code.add(assignment(block[turns[i - 1].position].target, result));
          for (std::size_t j = turns[i - 1].position + 1; j < turns[i].position; ++j) code.add(std::move(block[j]));
        }
        for (const auto& [input, stand_in] : stand_ins)
          code.set(load(stand_in), load(turns[i].inputs.contains(input) ? turns[i].inputs.at(input) : input));
        for (std::size_t j = 0; j < arguments.size(); ++j)
          code.set(arguments[j], block[turns[i].position].value.args[j]);
      });
    }
    code.set(result, call(callee, arguments));
  });
  code.add(assignment(block[turns.back().position].target, result));
}

void roll(Module& module, Block& block, VariableSet& started) {
  Block out;
  Builder code(module, out);
  for (std::size_t i = 0; i < block.size(); ++i) {
    if (const std::vector<Turn> turns = find_turns(block, i); turns.size() >= fewest_calls) {
      add_turns(code, block, turns, started);
      i = turns.back().position;
    } else {
      roll(module, block[i].body, started);
      if (!is_loop(block[i])) roll(module, block[i].other, started);
      code.add(std::move(block[i]));
    }
    started.insert(out.back().target.variable);
  }
  block = std::move(out);
}

}  // namespace

double inlined_size(const Stmt& stmt) {
  double size = 1;
  for_each_own_expr(stmt, [&](const Expr& e) {
    size += e.op == Op::call ? size_of_body(*e.callee) : e.args.empty() ? 0 : 1;
  });
  for (const Stmt& inner : stmt.body) size += inlined_size(inner);
  for (const Stmt& inner : stmt.other) size += inlined_size(inner);
  return size;
}

void roll_calls(Module& module) {
  std::vector<Function*> functions = functions_from(module.entry);
  VariableSet started = set_by_several(functions);
  // Callers come first, so that the copies of a helper are still alike when they are compared.
  std::ranges::reverse(functions);
  for (Function* function : functions) {
    std::size_t calls = 0;
    for_each_expr(function->body, [&](const Expr& e) { calls += is_large_call(e) ? 1 : 0; });
    if (calls < fewest_calls) continue;
    hoist(module, function->body, [](const Expr& e, HoistContext /*context*/) { return is_large_call(e); });
    roll(module, function->body, started);
  }
}

}  // namespace kernelc::passes::quirks
