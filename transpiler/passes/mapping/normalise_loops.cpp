#include "passes/mapping/normalise_loops.hpp"

#include "ir/analysis/affine.hpp"

namespace kernelc::passes {
namespace {

/// The variables that each turn moves by a constant, once.
using Inductions = std::map<Variable*, std::int64_t, ById>;

Inductions inductions_of(const Stmt& loop) {
  std::map<const Variable*, int> writes;
  for (const Block* block : {&loop.body, &loop.other})
    for_each_stmt(*block, [&](const Stmt& stmt) { ++writes[stmt.target.variable]; });
  Inductions found;
  for (const Block* block : {&loop.body, &loop.other}) {
    if (block == &loop.body && has_own_jump(loop.body, Stmt::Kind::continue_)) continue;
    for (const Stmt& stmt : *block) {
      Variable* target = stmt.target.variable;
      const auto next =
          stmt.assigns() && stmt.target.args.empty() && writes[target] == 1 ? affine_of(stmt.value) : std::nullopt;
      if (next && next->terms.size() == 1 && next->factor_of(target) == 1) found[target] = next->constant;
    }
  }
  return found;
}

/// How long `first + turn × slope <relation> 0` holds.
std::optional<std::int64_t> turns_until_false(Op relation, std::int64_t first, std::int64_t slope) {
  if (relation == Op::greater || relation == Op::greater_equal)
    return turns_until_false(mirrored(relation), -first, -slope);
  if (relation == Op::less_equal) return turns_until_false(Op::less, first - 1, slope);
  if (relation == Op::not_equal && slope != 0 && first % slope == 0 && -first / slope >= 0) return -first / slope;
  if (relation != Op::less || slope <= 0) return std::nullopt;
  return std::max<std::int64_t>(0, (slope - 1 - first) / slope);
}

VariableSet writes_in(const Stmt& stmt) {
  VariableSet written;
  collect_writes(stmt, written);
  return written;
}

class Normaliser {
 public:
  Normaliser(Module& module, const Block& code) : module_(module), wrapping_(code) {}

  void visit(Block& block) {
    Block out;
    for (Stmt& stmt : block) {
      Block counted = is_loop(stmt) && !as_counted(stmt) ? in_counted_form(stmt) : Block{};
      if (counted.empty()) counted.push_back(std::move(stmt));
      for (Stmt& next : counted) visit(next);
      append(out, std::move(counted));
    }
    block = std::move(out);
  }

 private:
  void visit(Stmt& stmt) {
    if (is_loop(stmt)) forms_.take(writes_in(stmt));
    if (const auto counted = as_counted(stmt)) wrapping_.add_counter(counted->counter, counted->turns);
    for_each_operand(stmt, [&](Expr& root) { substitute(root, true); });
    for (Block* inner : {&stmt.body, &stmt.other}) {
      // Each block starts from what held before the statement.
      const KnownForms spoilt = forms_.take(writes_of(*inner));
      forms_.add(spoilt);
      visit(*inner);
      forms_.take(writes_of(*inner));
      forms_.add(spoilt);
    }
    if (stmt.target.type != Type::f32) forms_.take(writes_in(stmt));
    if (!stmt.assigns() || stmt.target.variable->rank() > 0) return;
    if (auto form = affine_of(stmt.value); form && form->factor_of(stmt.target.variable) == 0)
      forms_.add(stmt.target.variable, std::move(*form));
  }

  /// As in prune(), no new constant may reach float arithmetic.
  void substitute(Expr& e, bool may_be_constant) const {
    if (const auto form = affine_of(e, forms_.known()); form && (may_be_constant || !form->terms.empty())) {
      const Fact fact = e.fact;
      e = form->to_expr();
      if (!e.is_constant()) e.fact = fact;
      return;
    }
    for (Expr& arg : e.args) {
      // vectorise_accesses() divides the form of an index that needs no guard.
      const auto index = e.op == Op::load && e.is_inside ? affine_of(arg, forms_.known()) : std::nullopt;
      if (index && wrapping_.may_wrap_inside(arg, *index)) continue;
      substitute(arg, e.op == Op::load || (may_be_constant && !(e.op == Op::convert && is_float(e.type))));
    }
  }

  /// How far each turn moves a form, if that is a constant.
  static std::optional<std::int64_t> slope_of(const Affine& form, const VariableSet& written,
                                              const Inductions& inductions) {
    std::int64_t slope = 0;
    for (const auto& [variable, factor] : form.terms) {
      if (!written.contains(variable)) continue;
      if (!inductions.contains(variable)) return std::nullopt;
      slope += factor * inductions.at(variable);
    }
    return slope;
  }

  [[nodiscard]] std::optional<int> turns_of(const Expr& test, const Stmt& loop, const Inductions& inductions) const {
    if (!is_comparison(test.op)) return std::nullopt;
    const Expr difference{.op = Op::subtract, .type = test.args[0].type, .args = test.args};
    const auto now = affine_of(difference);
    const auto first = affine_of(difference, forms_.known());
    if (!now || !first || !first->terms.empty()) return std::nullopt;
    const VariableSet written = writes_in(loop);
    const auto slope = slope_of(*now, written, inductions);
    const auto turns = slope ? turns_until_false(test.op, first->constant, *slope) : std::nullopt;
    if (!turns || *turns > max_axis) return std::nullopt;
    for (const Expr& side : test.args) {
      const auto own_slope = slope_of(*affine_of(side), written, inductions);
      const double distance = own_slope ? static_cast<double>(*own_slope) * static_cast<double>(*turns) : infinity;
      if (wrapping_.may_wrap(side, *affine_of(side, forms_.known()), distance)) return std::nullopt;
    }
    return static_cast<int>(*turns);
  }

  /// Takes the part of a condition that counts turns out of it.
  std::optional<int> take_count(Expr& test, const Stmt& loop, const Inductions& inductions) const {
    const auto turns = turns_of(test, loop, inductions);
    if (turns) test = boolean(true);
    if (turns || test.op != Op::and_) return turns;
    for (Expr& side : test.args) {
      if (const auto inner = take_count(side, loop, inductions)) {
        test = simplified(std::move(test));
        return inner;
      }
    }
    return std::nullopt;
  }

  /// Empty if the number of turns is not known.
  Block in_counted_form(Stmt& loop) {
    const Inductions inductions = inductions_of(loop);
    const auto turns = take_count(loop.value, loop, inductions);
    if (!turns) return {};
    Block out;
    Builder code(module_, out);
    std::vector<Expr> starts;
    for (const auto& [variable, step] : inductions) {
      starts.push_back(code.var(variable->name + "_start", load(variable)));
      wrapping_.add_copy(starts.back().variable, variable);
    }
    close_body(module_, loop);
    open_condition(loop);
    add_counted(code, *turns, loop.span, [&](const Expr& turn) {
      auto start = starts.begin();
      for (const auto& [variable, step] : inductions) code.set(load(variable), *start++ + turn * integer(step));
      code.add(std::move(loop.body));
      code.add(std::move(loop.other));
    });
    return out;
  }

  Module& module_;
  Forms forms_;
  Wrapping wrapping_;
};

}  // namespace

void normalise(Module& module, Block& code) { Normaliser(module, code).visit(code); }

std::optional<Counted> as_counted(const Stmt& loop) {
  const bool is_intact = is_loop(loop) && loop.is_counted && loop.value.op == Op::less && loop.other.size() == 1 &&
                         loop.value.args[0].is_scalar_load();
  if (!is_intact) return std::nullopt;
  return Counted{loop.value.args[0].variable, static_cast<int>(loop.value.args[1].value)};
}

void add_counted(Builder& code, int turns, Span span, const std::function<void(const Expr&)>& body) {
  if (turns == 0) return;
  code.count("turn", integer(0), integer(turns), 1, body);
  code.block().back().is_counted = true;
  code.block().back().span = span;
}

}  // namespace kernelc::passes
