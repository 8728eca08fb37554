#include "passes/numbers/plan.hpp"

#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;
using Need = Demand::Need;

namespace {

constexpr Demand nearest{Need::nearest};
constexpr Demand low_bits{Need::low_bits};
constexpr int wide_cost = 4;
constexpr int float_cost = 1;

Demand both(Demand a, Demand b) {
  Need need = std::max(a.need, b.need);
  if (a.need != b.need && (a.need == Need::low_bits || b.need == Need::low_bits) &&
      std::min(a.need, b.need) != Need::nothing)
    need = Need::exact;
  return {need, a.for_index || b.for_index};
}

bool is_small(const Fact& fact) { return fact.magnitude() < f32_whole_max; }

/// A value that is always small is exact if its small values are.
Demand eased(Demand demand, const Fact& fact) {
  return demand.is_strict() && is_small(fact) ? Demand{Need::small, demand.for_index} : demand;
}

Method uniformly(Type type, Demand demand, bool wraps = false) { return {type, {demand, demand}, wraps}; }

Fact with_operands(const Expr& e) {
  Fact all = e.fact;
  for (const Expr& arg : e.args) {
    if (arg.type != Type::boolean) all = join(all, arg.fact);
  }
  return all;
}

}  // namespace

Plan::Plan(Module& module) : module_(module), wide_(module.target.has_doubles() ? Type::f64 : Type::wide) {
  for (const Function* function : functions_from(module.kernel)) collect(*function);
  while (!work_.empty()) {
    const auto [e, demand] = work_.back();
    work_.pop_back();
    propagate(*e, demand);
  }
}

void Plan::collect(const Function& function) {
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    for (std::size_t axis = 0; axis < stmt.target.args.size(); ++axis) {
      work_.emplace_back(&stmt.target.args[axis], demand_for_index(*stmt.target.variable, static_cast<int>(axis)));
    }
    if (!stmt.value.exists()) return;
    const Variable* target = stmt.kind == Stmt::Kind::return_ ? function.result : stmt.target.variable;
    if (target != nullptr) {
      Usage& usage = usage_[target];
      usage.definitions.push_back(&stmt.value);
      if (target->rank() > 0 || target == function.result) usage.contents = join(usage.contents, stmt.value.fact);
    }
    work_.emplace_back(&stmt.value, target == nullptr              ? nearest
                                    : target->type == Type::number ? Demand{}
                                                                   : demand_for(*target));
    // A counter that stalled at 2^24 would never reach a float bound.
    if (stmt.kind != Stmt::Kind::loop) return;
    for_each_node(stmt.value, [&](const Expr& e) {
      for (const Expr& side : e.args) {
        if (is_comparison(e.op) && side.is_scalar_load() && side.variable->is_mutable &&
            !std::ranges::all_of(e.args, is_small, &Expr::fact)) {
          const Fact& other = e.args[&side == e.args.data() ? 1 : 0].fact;
          work_.emplace_back(&side, Demand{is_small(other) ? Need::small : Need::exact});
        }
      }
    });
  });
  for_each_expr(function.body, [&](const Expr& e) {
    // A scalar need only hold what is read from it: `let i;` assigns a NaN that nothing sees.
    if (e.is_scalar_load()) usage_[e.variable].contents = join(usage_[e.variable].contents, e.fact);
    if (e.op != Op::call) return;
    for (std::size_t i = 0; i < e.args.size(); ++i) usage_[e.callee->parameters[i]].definitions.push_back(&e.args[i]);
  });
}

void Plan::propagate(const Expr& e, Demand demand) {
  if (e.op == Op::load || e.op == Op::atomic) {
    for (std::size_t i = 0; i < e.args.size(); ++i) {
      const auto axis = static_cast<int>(i);
      propagate(e.args[i], axis < e.variable->rank() ? demand_for_index(*e.variable, axis) : low_bits);
    }
    return demand_read(*e.variable, e.fact, demand);
  }
  if (e.op == Op::call) {
    for (const Expr& arg : e.args) propagate(arg, {});
    if (e.callee->result != nullptr) demand_read(*e.callee->result, e.fact, demand);
    return;
  }
  if (e.args.empty()) return;
  const Method how = method(e, demand);
  // Where nothing is asked yet, nothing is passed on: a guess could not be taken back.
  const bool is_idle = demand.need == Need::nothing && e.type != Type::boolean;
  if (!is_idle && how.operands[0].is_strict()) {
    costs_[&e] = how.type == wide_ ? wide_cost : how.type == Type::f32 && e.fact.grain == Grain::whole ? float_cost : 0;
  }
  for (std::size_t i = 0; i < e.args.size(); ++i)
    propagate(e.args[i], is_idle ? Demand{} : how.operands.at(i == 0 ? 0 : 1));
}

void Plan::demand_read(const Variable& variable, const Fact& read, Demand demand) {
  if (demand.need == Need::nothing) return;
  demand = applied(demand, read);
  Usage& usage = usage_[&variable];
  usage.demand = both(usage.demand, eased(demand, read));
  usage.needs_high_bits = usage.needs_high_bits || (demand.need != Need::low_bits && !read.fits_word());
  const Demand asked = demand_for(variable);
  if (asked == usage.passed_on) return;
  usage.passed_on = asked;
  for (const Expr* definition : usage.definitions) work_.emplace_back(definition, asked);
}

std::pair<Type, Demand> Plan::decide(const Variable& variable) const {
  if (variable.type != Type::number) {
    return {variable.type,
            is_word(variable.type) ? low_bits : Demand{variable.type == Type::f64 ? Need::exact : Need::nearest}};
  }
  const auto found = usage_.find(&variable);
  if (found == usage_.end()) return {Type::i32, low_bits};
  const Usage& usage = found->second;
  const Fact& contents = variable.is_private() ? usage.contents : variable.fact;
  const Demand demand = applied(usage.demand, contents);
  if (!variable.is_private())
    return {contents.fits_word() || demand.is_strict() ? holder(contents) : module_.real(), demand};
  const bool is_exact_kind = contents.grain == Grain::whole || (contents.is_integral() && demand.for_index);
  if (contents.fits_word() && is_small(contents) && !demand.is_strict()) return {Type::i32, nearest};
  if (is_exact_kind && (contents.fits_word() || !usage.needs_high_bits)) {
    return {contents.fits_word() ? holder(contents) : Type::i32, {Need::low_bits, demand.for_index}};
  }
  const Demand full = demand.need == Need::low_bits ? Demand{Need::exact, demand.for_index} : demand;
  return {full.need == Need::exact ? holder(contents) : module_.real(), full};
}

Demand Plan::demand_on(const Variable& variable) const {
  const auto found = usage_.find(&variable);
  return found == usage_.end() ? Demand{} : found->second.demand;
}

const std::vector<const Expr*>& Plan::definitions_of(const Variable& variable) const {
  return usage_.at(&variable).definitions;
}

Demand Plan::demand_for_index(const Variable& array, int axis) const {
  return {module_.length(array, axis).fact.high <= f32_whole_max ? Need::small : Need::exact, true};
}

Type Plan::holder(const Fact& fact) const {
  if (fact.fits_i32()) return Type::i32;
  if (fact.fits_u32()) return Type::u32;
  return fact.in_float ? module_.real() : wide_;
}

Demand Plan::applied(Demand demand, const Fact& fact) {
  const bool binds = fact.grain == Grain::whole || (fact.grain == Grain::rounded && demand.for_index);
  return binds && demand.need != Need::nothing ? demand : nearest;
}

Method Plan::arithmetic(const Expr& e, Demand demand) const {
  if (!demand.is_strict()) return uniformly(Type::none, nearest);
  const Fact all = with_operands(e);
  // Past 2^53 JavaScript rounds, and its low bits are no longer those of the true result.
  const bool can_wrap = all.within(-f64_whole_max, f64_whole_max);
  if (can_wrap && (e.fact.fits_word() || demand.need == Need::low_bits)) {
    return uniformly(e.fact.fits_word() ? holder(e.fact) : Type::i32, {Need::low_bits, demand.for_index}, true);
  }
  const Demand exact{Need::exact, demand.for_index};
  const Demand small{Need::small, demand.for_index};
  if (eased(demand, e.fact).need == Need::small) {
    // One correctly rounded operation on exact floats is exact while it is small. With no negative number to cancel
    // against, so is a chain of them.
    const bool cannot_cancel = e.op == Op::negate || (e.op != Op::subtract && all.low >= 0);
    if (cannot_cancel) return uniformly(module_.real(), small);
    if (std::ranges::all_of(e.args, [](const Expr& arg) { return arg.fact.in_float; }))
      return uniformly(module_.real(), exact);
  }
  return uniformly(all.in_float ? module_.real() : wide_, exact);
}

Method Plan::division(const Expr& e, Demand demand) const {
  if (!e.args[0].fact.is_integral() || !e.args[1].fact.is_integral()) return uniformly(module_.real(), nearest);
  const Demand exact{Need::exact, demand.for_index};
  Fact all = e.fact;
  all.in_float = true;
  for (const Expr& arg : e.args) {
    Fact operand = arg.fact;
    operand.in_float = operand.in_float || !applied(exact, operand).is_strict();
    all = join(all, operand);
  }
  // A float that holds a large whole number exactly need not hold its quotient.
  if (is_whole_quotient(e.op) && applied(demand, e.fact).is_strict())
    all.in_float = all.in_float && (e.fact.in_float || e.fact.grain != Grain::whole);
  return uniformly(holder(all), exact);
}

Method Plan::comparison(const Expr& e) const {
  const Fact& a = e.args.front().fact;
  const Fact& b = e.op == Op::truthy ? Fact::of(0) : e.args.back().fact;
  if (e.args[0].type == Type::boolean) return uniformly(Type::boolean, nearest);
  if (a.grain != Grain::whole || b.grain != Grain::whole) return uniformly(Type::none, nearest);
  if (is_small(a) || is_small(b)) return uniformly(Type::none, {Need::small});
  return uniformly(holder(join(a, b)), {Need::exact});
}

Method Plan::method(const Expr& e, Demand asked) const {
  const Demand demand = applied(asked, e.fact);
  if (is_comparison(e.op) || e.op == Op::truthy) return comparison(e);
  if (is_bit_operator(e.op) || e.op == Op::to_int32 || e.op == Op::random) {
    return uniformly(e.op == Op::shift_right_unsigned ? Type::u32 : Type::i32, {Need::low_bits, asked.for_index}, true);
  }
  if (is_rounding(e.op) && e.args[0].fact.is_integral()) return uniformly(Type::none, asked);
  switch (e.op) {
    case Op::negate:
    case Op::add:
    case Op::subtract:
    case Op::multiply: return arithmetic(e, demand);
    case Op::remainder:
    case Op::floor_divide:
    case Op::ceil_divide:
    case Op::trunc_divide: return division(e, asked);
    case Op::to_index: return uniformly(Type::none, {asked.need == Need::small ? Need::small : Need::exact, true});
    case Op::array:
    case Op::fill: return uniformly(Type::none, asked);
    case Op::select:
      if (demand.need == Need::low_bits)
        return uniformly(e.fact.fits_word() ? holder(e.fact) : Type::i32, demand, true);
      [[fallthrough]];
    case Op::abs:
    case Op::min:
    case Op::max: {
      const Demand passed =
          eased(demand.need == Need::low_bits ? Demand{Need::exact, demand.for_index} : demand, e.fact);
      return uniformly(passed.need == Need::exact ? holder(with_operands(e)) : Type::none, passed);
    }
    case Op::sign: return uniformly(Type::none, {Need::small});
    case Op::pack_color:
    case Op::sample: return uniformly(Type::f32, nearest);
    default: return uniformly(module_.real(), nearest);
  }
}

int Plan::cost() const {
  int total = 0;
  for (const auto& [e, weight] : costs_) total += weight;
  for (const auto& [variable, usage] : usage_) {
    if (variable->type != Type::number || !applied(usage.demand, usage.contents).is_strict()) continue;
    const Type type = type_of(*variable);
    total += type == wide_ ? wide_cost : is_word(type) || usage.contents.grain != Grain::whole ? 0 : float_cost;
  }
  return total;
}

}  // namespace kernelc::passes::numbers
