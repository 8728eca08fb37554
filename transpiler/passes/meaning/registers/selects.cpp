// An index that comes from data would keep its whole array in memory. Where there are few such, as at the end of each
// step of an insertion sort, it is cheaper to test the index against each element that it can name.
//
//   before: w[j] = v; r = w[j]        with j 0 or 1
//   after:  w[0] = j == 0 ? v : w[0]; w[1] = j == 1 ? v : w[1]; r = j == 0 ? w[0] : w[1]
#include "ir/analysis/transfer.hpp"
#include "passes/meaning/registers/steps.hpp"

namespace kernelc::passes::registers {
namespace {

/// The selects of a read are nested, and some drivers limit that.
constexpr std::size_t most_choices = 32;
constexpr double guessed_loop_turns = 8;

/// Each element that the access may name, as an access with constant indices.
std::vector<Expr> choices_of(const Expr& access) {
  std::vector<Expr> choices{access};
  for (std::size_t axis = 0; axis < access.args.size(); ++axis) {
    const Expr& index = access.args[axis];
    for (Expr& choice : std::exchange(choices, {})) {
      for (int i = 0; i < access.variable->shape[axis]; ++i) {
        choice.args[axis] = constant(index.type, i);
        if (index.fact.contains(i)) choices.push_back(choice);
      }
    }
  }
  return choices;
}

Expr names(const Expr& access, const Expr& choice) {
  Expr all = boolean(true);
  for (std::size_t axis = 0; axis < access.args.size(); ++axis)
    all = std::move(all) && equal(access.args[axis], choice.args[axis]);
  return all;
}

/// What a read gives where its index is outside, if that is a constant.
std::optional<Expr> value_outside(const Module& module, const Expr& read) {
  const Bounds bounds = module.signature.bounds;
  if (bounds != Bounds::nan && bounds != Bounds::zero) return std::nullopt;
  const bool gives_nan = bounds == Bounds::nan && !is_word(read.type) && read.type != Type::boolean;
  return constant(read.type, gives_nan ? not_a_number : 0);
}

struct Tally {
  /// A select counts against its array, and an access that no longer goes to memory counts for it.
  void add(const Block& code, double times) {
    for (const Stmt& stmt : code) {
      const double inner_times = is_loop(stmt) ? times * guessed_loop_turns : times;
      for_each_own_node(stmt, [&](const Expr& e) {
        if (e.op == Op::call) add(e.callee->body, inner_times);
        if (e.args.empty() || !arrays.contains(e.variable)) return;
        gains[e.variable] += inner_times * (constant_position(e) ? 1 : -selects_for(e, &e != &stmt.target));
      });
      add(stmt.body, inner_times);
      add(stmt.other, inner_times);
    }
  }

  [[nodiscard]] double selects_for(const Expr& access, bool is_read) const {
    // An index is repeated for each choice.
    const auto is_costly = [](const Expr& e) { return e.op == Op::call || (e.op == Op::load && !e.args.empty()); };
    const auto is_unfit = [&](const Expr& index) { return !index.fact.has_range() || any_node(index, is_costly); };
    const std::size_t choices = choices_of(access).size();
    if (std::ranges::any_of(access.args, is_unfit) || choices > most_choices) return infinity;
    return is_read && !is_inside(module, access) && !value_outside(module, access) ? infinity
                                                                                   : static_cast<double>(choices);
  }

  Module& module;
  const VariableSet& arrays;
  std::unordered_map<const Variable*, double> gains{};
};

Expr read_by_selects(Module& module, const Expr& read) {
  std::vector<Expr> choices = choices_of(read);
  if (choices.empty() || !is_inside(module, read))
    choices.push_back(value_outside(module, read).value_or(constant(read.type, 0)));
  Expr value = std::move(choices.back());
  for (std::size_t i = choices.size() - 1; i-- > 0;)
    value = with_fact(select(names(read, choices[i]), choices[i], std::move(value)), read.fact);
  return value;
}

void write_by_selects(Builder code, Stmt& write) {
  for (Expr& index : write.target.args) index = code.let("index", std::move(index));
  const Expr value = code.let("stored", std::move(write.value));
  for (const Expr& choice : choices_of(write.target))
    code.add(assignment(choice, select(names(write.target, choice), value, choice), write.span));
}

}  // namespace

VariableSet unfit_for_selects(Module& module, const Function& root, const VariableSet& arrays) {
  Tally tally{module, arrays};
  tally.add(root.body, 1);
  VariableSet unfit;
  for (const auto& [array, gain] : tally.gains) {
    if (gain < 0) unfit.insert(array);
  }
  return unfit;
}

void index_by_selects(Module& module, Function& root, const VariableSet& arrays) {
  for_each_expr(&root, [&](Expr& e) {
    if (is_dynamic(e, arrays)) e = read_by_selects(module, e);
  });
  rewrite(&root, [&](Stmt& stmt, Block& out) {
    if (!is_dynamic(stmt.target, arrays)) return out.push_back(std::move(stmt));
    write_by_selects(Builder(module, out), stmt);
  });
}

}  // namespace kernelc::passes::registers
