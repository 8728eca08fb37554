#include "passes/schedule/counted.hpp"

#include "ir/loops.hpp"
#include "ir/walk.hpp"
#include "passes/schedule/affine.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

constexpr int counted_mark = 1;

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

class Normaliser {
 public:
  explicit Normaliser(Module& module) : module_(module) {}

  void visit(Block& block, KnownForms& known) {
    Block out;
    for (Stmt& stmt : block) {
      Block counted = stmt.kind == Stmt::Kind::loop && !as_counted(stmt) ? in_counted_form(stmt, known) : Block{};
      if (counted.empty()) counted.push_back(std::move(stmt));
      for (Stmt& next : counted) visit(next, known);
      append(out, std::move(counted));
    }
    block = std::move(out);
  }

 private:
  static void forget(KnownForms& known, const Stmt& stmt) {
    VariableSet written;
    collect_writes(stmt, written);
    std::erase_if(known, [&](const auto& entry) {
      return written.contains(entry.first) ||
             std::ranges::any_of(entry.second.terms, [&](const auto& term) { return written.contains(term.first); });
    });
  }

  void visit(Stmt& stmt, KnownForms& known) {
    if (stmt.kind == Stmt::Kind::loop) forget(known, stmt);
    for_each_operand(stmt, [&](Expr& root) { substitute(root, known, true); });
    for (Block* inner : {&stmt.body, &stmt.other}) {
      if (inner->empty()) continue;
      KnownForms within = known;
      visit(*inner, within);
    }
    if (stmt.kind != Stmt::Kind::loop && stmt.target.type != Type::f32) forget(known, stmt);
    if (!stmt.assigns() || stmt.target.variable->rank() > 0) return;
    if (auto form = affine_of(stmt.value); form && form->factor_of(stmt.target.variable) == 0)
      known[stmt.target.variable] = std::move(*form);
  }

  /// As in prune(), no new constant may reach float arithmetic.
  static void substitute(Expr& e, const KnownForms& known, bool may_be_constant) {
    if (const auto form = affine_of(e, known); form && (may_be_constant || !form->terms.empty())) {
      const Fact fact = e.fact;
      e = form->to_expr();
      if (!e.is_constant()) e.fact = fact;
      return;
    }
    for (Expr& arg : e.args)
      substitute(arg, known, e.op == Op::load || (may_be_constant && !(e.op == Op::convert && is_float(e.type))));
  }

  static std::optional<int> turns_of(const Expr& test, const Stmt& loop, const Inductions& inductions,
                                     const KnownForms& known) {
    const auto may_wrap = [](const Expr& side) { return !side.args.empty() && side.fact == fact_of(Type::i32); };
    if (!is_comparison(test.op) || std::ranges::any_of(test.args, may_wrap)) return std::nullopt;
    const Expr difference{.op = Op::subtract, .type = test.args[0].type, .args = test.args};
    const auto now = affine_of(difference);
    const auto first = affine_of(difference, known);
    if (!now || !first || !first->terms.empty()) return std::nullopt;
    VariableSet written;
    collect_writes(loop, written);
    std::int64_t slope = 0;
    for (const auto& [variable, factor] : now->terms) {
      if (written.contains(variable) && !inductions.contains(variable)) return std::nullopt;
      if (written.contains(variable)) slope += factor * inductions.at(variable);
    }
    const auto turns = turns_until_false(test.op, first->constant, slope);
    return turns && *turns <= max_axis ? std::optional(static_cast<int>(*turns)) : std::nullopt;
  }

  /// Takes the part of a condition that counts turns out of it.
  static std::optional<int> take_count(Expr& test, const Stmt& loop, const Inductions& inductions,
                                       const KnownForms& known) {
    const auto turns = turns_of(test, loop, inductions, known);
    if (turns) test = boolean(true);
    if (turns || test.op != Op::and_) return turns;
    for (Expr& side : test.args) {
      if (const auto inner = take_count(side, loop, inductions, known)) {
        test = simplified(std::move(test));
        return inner;
      }
    }
    return std::nullopt;
  }

  /// Empty if the number of turns is not known.
  Block in_counted_form(Stmt& loop, const KnownForms& known) {
    const Inductions inductions = inductions_of(loop);
    const auto turns = take_count(loop.value, loop, inductions, known);
    if (!turns) return {};
    Block out;
    Builder code(module_, out);
    std::vector<Expr> starts;
    for (const auto& [variable, step] : inductions)
      starts.push_back(code.var(variable->name + "_start", load(variable)));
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
};

}  // namespace

void normalise(Module& module, Block& code) {
  KnownForms known;
  Normaliser(module).visit(code, known);
}

std::optional<Counted> as_counted(const Stmt& loop) {
  const bool is_intact = loop.kind == Stmt::Kind::loop && loop.label == counted_mark && loop.value.op == Op::less &&
                         loop.other.size() == 1 && loop.value.args[0].is_scalar_load();
  if (!is_intact) return std::nullopt;
  return Counted{loop.value.args[0].variable, static_cast<int>(loop.value.args[1].value)};
}

void add_counted(Builder& code, int turns, Span span, const std::function<void(const Expr&)>& body) {
  if (turns == 0) return;
  code.count("turn", integer(0), integer(turns), 1, body);
  code.block().back().label = counted_mark;
  code.block().back().span = span;
}

}  // namespace kernelc::passes::schedule
