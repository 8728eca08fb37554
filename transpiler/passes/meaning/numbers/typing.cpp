#include "passes/meaning/numbers/typing.hpp"

#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {

using Need = Demand::Need;
using Purpose = Demand::Purpose;

namespace {

constexpr Demand nearest{Need::nearest};
constexpr Demand low_bits{Need::low_bits, Purpose::bits};
constexpr int wide_cost = 4;
constexpr int float_cost = 1;

Demand both(Demand a, Demand b) {
  Need need = std::max(a.need, b.need);
  if (a.need != b.need && (a.need == Need::low_bits || b.need == Need::low_bits) &&
      std::min(a.need, b.need) != Need::nothing)
    need = Need::exact;
  return {need, std::max(a.purpose, b.purpose), a.in_sum || b.in_sum};
}

bool is_small(const Fact& fact) { return fact.magnitude() < f32_whole_max; }

/// A value that is always small is exact if its small values are.
Demand eased(Demand demand, const Fact& fact) {
  return demand.is_strict() && fact.is_integral() && is_small(fact) ? demand.with(Need::small) : demand;
}

/// What an operation that reads low digits asks of its operands.
Demand for_digits(Need need, Demand asked) { return {need, std::max(asked.purpose, Purpose::bits)}; }

/// Whether a sum may be much smaller than its terms, and so show their rounding.
bool may_cancel(const Expr& sum) {
  const Fact& a = sum.args[0].fact;
  const Fact& b = sum.args[1].fact;
  const bool b_raises = sum.op == Op::add ? b.high > 0 : b.low < 0;
  const bool b_lowers = sum.op == Op::add ? b.low < 0 : b.high > 0;
  return (a.low < 0 && b_raises) || (a.high > 0 && b_lowers);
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

Typing::Typing(Module& module, Type wide)
    : definitions(module.kernel), outputs(choose_outputs(module)), module_(module), wide_(wide) {
  for (const Function* function : functions_from(module.kernel))
    for_each_stmt(function->body, [&](const Stmt& stmt) { collect(stmt, function->result); });
  while (!work_.empty()) {
    const auto [e, demand] = work_.back();
    work_.pop_back();
    propagate(*e, demand);
  }
}

void Typing::collect(const Stmt& stmt, const Variable* result) {
  for (int axis = 0; axis < std::ssize(stmt.target.args); ++axis)
    work_.emplace_back(&stmt.target.args[axis], demand_for_operand(*stmt.target.variable, axis));
  if (!stmt.value.exists()) return;
  Demand demand = stmt.kind == Stmt::Kind::fault ? Demand{Need::exact} : nearest;
  if (const Variable* target = stmt.kind == Stmt::Kind::return_ ? result : stmt.target.variable) {
    Fact& contents = needs_[target].contents;
    if (target->rank() > 0 || target == result) contents = join(contents, stmt.value.fact);
    // A result, or a variable whose type is fixed, makes its demand now. Any other passes on that of its reads, later.
    const bool is_settled = target->type != Type::number || target->space == AddressSpace::result;
    demand = is_settled ? demand_for(*target, stmt.value) : Demand{};
  }
  work_.emplace_back(&stmt.value, demand);
  for_each_own_expr(stmt, [&](const Expr& e) {
    // A scalar need only hold what is read from it: `let i;` assigns a NaN that nothing sees.
    if (e.is_scalar_load()) needs_[e.variable].contents = join(needs_[e.variable].contents, e.fact);
    // A loop's counter is worth narrowing, even where it is only compared with a float.
    for (const Expr& side : e.args) {
      if (is_loop(stmt) && is_comparison(e.op) && side.is_scalar_load() && side.variable->is_mutable)
        work_.emplace_back(&side, Demand{Need::nearest, Purpose::order});
    }
  });
}

void Typing::propagate(const Expr& e, Demand demand) {
  if (e.op == Op::load || e.op == Op::atomic) {
    for (int i = 0; i < std::ssize(e.args); ++i) propagate(e.args[i], demand_for_operand(*e.variable, i));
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
  const bool needs_more_code = reads_large_quotient(e) || (takes_large_angle(e) && module_.real() == Type::f32);
  if (!is_idle && (how.operands[0].is_strict() || needs_more_code)) {
    const bool is_in_floats = (how.type == Type::f32 && e.fact.is_integral()) || needs_more_code;
    costs_[&e] = {how.type == wide_ ? wide_cost : is_in_floats ? float_cost : 0, how.operands[0].purpose};
  }
  for (std::size_t i = 0; i < e.args.size(); ++i)
    propagate(e.args[i], is_idle ? Demand{} : how.operands.at(i == 0 ? 0 : 1));
}

void Typing::demand_read(const Variable& variable, const Fact& read, Demand demand) {
  if (demand.need == Need::nothing) return;
  demand = applied(demand, read);
  const bool may_accumulate = variable.is_private() && (variable.is_mutable || variable.rank() > 0);
  if (demand.in_sum && may_accumulate && !read.in_float) demand = demand.with(Need::exact);
  Needs& needs = needs_[&variable];
  needs.demand = both(needs.demand, eased(demand, read));
  needs.needs_high_bits = needs.needs_high_bits || (demand.need != Need::low_bits && !read.fits_word());
  const Demand asked = demand_for(variable);
  if (asked == needs.passed_on) return;
  needs.passed_on = asked;
  for (const Expr* definition : definitions.of(&variable)) work_.emplace_back(definition, asked);
}

const Output& Typing::output_of(const Variable& result) const {
  return outputs.at(std::ranges::find(module_.results, &result) - module_.results.begin());
}

std::pair<Type, Demand> Typing::decide_result(const Variable& result) const {
  const Output& output = output_of(result);
  const Demand wrapped = module_.signature.result_of(output.name) ? low_bits : Demand{Need::low_bits};
  switch (output.element) {
    case Element::f32: return {Type::f32, nearest};
    case Element::i32: return {Type::i32, wrapped};
    case Element::f64:
    case Element::i53: return {wide_, {Need::exact}};
    default: return {Type::u32, wrapped};
  }
}

std::pair<Type, Demand> Typing::decide(const Variable& variable) const {
  if (variable.space == AddressSpace::result) return decide_result(variable);
  if (variable.type != Type::number) {
    return {variable.type,
            is_word(variable.type) ? low_bits : Demand{variable.type == Type::f64 ? Need::exact : Need::nearest}};
  }
  const auto found = needs_.find(&variable);
  if (found == needs_.end()) return {Type::i32, low_bits};
  const Needs& needs = found->second;
  const Fact& contents = variable.is_private() ? needs.contents : variable.fact;
  const Demand demand = applied(needs.demand, contents);
  if (!variable.is_private())
    return {contents.fits_word() || demand.is_strict() ? holder(contents) : module_.real(), demand};
  if (contents.fits_word() && is_small(contents) && !demand.is_strict()) return {Type::i32, nearest};
  if (contents.is_integral() && (contents.fits_word() || !needs.needs_high_bits))
    return {narrowest_word(contents, Type::i32), demand.with(Need::low_bits)};
  const Demand full = demand.need == Need::low_bits ? demand.with(Need::exact) : demand;
  return {full.need == Need::exact ? holder(contents) : module_.real(), full};
}

Demand Typing::demand_for(const Variable& variable, const Expr& value) const {
  const bool is_float = variable.space == AddressSpace::result &&
                        !module_.signature.result_of(output_of(variable).name) && !value.fact.is_integral();
  return is_float && is_wide(type_of(variable)) ? nearest : demand_for(variable);
}

Demand Typing::demand_on(const Variable& variable) const {
  const auto found = needs_.find(&variable);
  return found == needs_.end() ? Demand{} : found->second.demand;
}

Demand Typing::demand_for_operand(const Variable& array, int axis) const {
  if (axis >= array.rank()) return demand_for(array);
  return {module_.length(array, axis).fact.high <= f32_whole_max ? Need::small : Need::exact, Purpose::index};
}

Demand Typing::applied(Demand demand, const Fact& fact) const {
  if (demand.need == Need::nothing) return nearest;
  if (fact.is_integral()) return demand;
  const bool wants_digits = demand.is_strict() && demand.need != Need::small;
  return wants_digits && fact.is_large_quotient() && wide_ == Type::f64 ? demand.with(Need::exact) : nearest;
}

Method Typing::arithmetic(const Expr& e, Demand demand) const {
  const Type real = module_.real();
  const Fact all = with_operands(e);
  if (!e.fact.is_integral()) return uniformly(demand.is_strict() ? Type::f64 : Type::none, demand);
  if (!demand.is_strict() && (all.in_float || real == Type::f64)) return uniformly(Type::none, nearest);
  // Past 2^53 JavaScript rounds, and its low bits are no longer those of the true result.
  const bool can_wrap = e.op != Op::power && all.within(-f64_whole_max, f64_whole_max);
  if (can_wrap && (e.fact.fits_word() || demand.need == Need::low_bits))
    return uniformly(narrowest_word(e.fact, Type::i32), demand.with(Need::low_bits), true);

  const Demand exact = demand.with(Need::exact);
  Demand rough = eased(demand, e.fact);
  if (rough.need == Need::nearest || rough.need == Need::small) {
    // Each operation on floats is exact while it is small, and good to a float's precision after that. So is a chain
    // of them, unless a sum cancels.
    rough.in_sum = rough.in_sum || is_sum(e.op);
    if (!is_sum(e.op) || !may_cancel(e)) return uniformly(real, rough);
    if (std::ranges::all_of(e.args, [](const Expr& arg) { return arg.fact.in_float; })) return uniformly(real, exact);
  }
  return uniformly(all.in_float ? real : wide_, exact);
}

Method Typing::division(const Expr& e, Demand asked) const {
  if (!e.args[0].fact.is_integral() || !e.args[1].fact.is_integral()) {
    // The operands may be small, and their floored quotient large.
    const bool is_large = e.fact.grain != Grain::fraction && !e.fact.in_float && wide_ == Type::f64;
    return is_large ? uniformly(Type::f64, asked.with(Need::exact)) : uniformly(module_.real(), nearest);
  }
  Fact all = with_operands(e);
  // A float that holds a large whole number exactly need not hold its quotient.
  if (!is_whole_quotient(e.op) || !applied(asked, e.fact).is_strict())
    all.in_float = e.args[0].fact.in_float && e.args[1].fact.in_float;
  return uniformly(holder(all), for_digits(Need::exact, asked));
}

Method Typing::comparison(const Expr& e) const {
  const Fact& a = e.args.front().fact;
  const Fact& b = e.op == Op::truthy ? Fact::of(0) : e.args.back().fact;
  if (e.args[0].type == Type::boolean) return uniformly(Type::boolean, nearest);
  if (!a.is_integral() || !b.is_integral()) return uniformly(Type::none, nearest);
  if (is_small(a) || is_small(b)) return uniformly(Type::none, {Need::small, Purpose::order});
  return uniformly(holder(join(a, b)),
                   {Need::exact, e.op == Op::equal || e.op == Op::not_equal ? Purpose::bits : Purpose::order});
}

Method Typing::method(const Expr& e, Demand asked) const {
  const Demand demand = applied(asked, e.fact);
  if (is_bit_operator(e.op) || e.op == Op::to_int32 || e.op == Op::random)
    return uniformly(e.op == Op::shift_right_unsigned ? Type::u32 : Type::i32, for_digits(Need::low_bits, asked), true);
  if (wide_ == Type::f64 && reads_large_quotient(e)) return uniformly(Type::f64, asked.with(Need::exact));
  if (is_comparison(e.op) || e.op == Op::truthy) return comparison(e);
  if (is_rounding(e.op) && e.args[0].fact.is_integral()) return uniformly(Type::none, asked);
  if (has(e.op, trait::modular)) return arithmetic(e, demand);
  if (e.op == Op::remainder || is_whole_quotient(e.op)) return division(e, asked);
  if (takes_large_angle(e)) return uniformly(module_.real(), {Need::exact});
  if (is_whole_array(e)) return uniformly(Type::none, asked);
  switch (e.op) {
    case Op::divide:
    case Op::power: {
      Method how = arithmetic(e, demand);
      if (how.type == Type::none) how.type = module_.real();
      return how;
    }
    case Op::to_index:
      return uniformly(Type::none, {asked.need == Need::small ? Need::small : Need::exact, Purpose::index});
    case Op::select:
      if (demand.need == Need::low_bits) return uniformly(narrowest_word(e.fact, Type::i32), demand, true);
      [[fallthrough]];
    case Op::abs:
    case Op::min:
    case Op::max: {
      const Demand passed = eased(demand.need == Need::low_bits ? demand.with(Need::exact) : demand, e.fact);
      return uniformly(passed.need == Need::exact ? holder(with_operands(e)) : Type::none, passed);
    }
    case Op::sign: return uniformly(Type::none, {Need::small, Purpose::order});
    case Op::fround: return uniformly(module_.real(), e.args[0].fact.is_integral() ? Demand{Need::exact} : nearest);
    case Op::bitcast: return uniformly(Type::none, e.type == Type::f32 ? low_bits : nearest);
    case Op::pack_color: return uniformly(Type::f32, nearest);
    default: return uniformly(module_.real(), nearest);
  }
}

bool Typing::is_done_in_wide(const Expr& e) const { return costs_.contains(&e) && costs_.at(&e).first == wide_cost; }

int Typing::cost(Purpose least) const {
  int total = 0;
  for (const auto& [e, cost] : costs_) total += cost.second >= least ? cost.first : 0;
  for (const auto& [variable, needs] : needs_) {
    const Demand demand = applied(needs.demand, needs.contents);
    if (variable->type != Type::number || !demand.is_strict() || demand.purpose < least) continue;
    const Type type = type_of(*variable);
    total += type == wide_ ? wide_cost : is_word(type) ? 0 : float_cost;
  }
  for (std::size_t i = 0; i < outputs.size() && least == Purpose::value; ++i) {
    if (outputs[i].element == module_.reflection.outputs[i].element) continue;
    total += info(outputs[i].element).is_integer ? float_cost : wide_cost;
  }
  return total;
}

}  // namespace kernelc::passes::numbers
