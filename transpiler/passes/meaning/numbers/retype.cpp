// Carries out a Typing: sets every type, and makes every conversion explicit.
//
//   before: multiply(x, 0.5)        with x a thread coordinate
//   after:  multiply.f32(convert.f32(x), 0.5)
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

using Need = Demand::Need;

Expr typed(Expr e, Type type) {
  e.type = type;
  e.fact = stored_in(type, e.fact);
  return e;
}

/// With `wraps`, a word takes the value's low bits; otherwise the value is known to fit.
Expr coerced(Expr e, Type type, bool wraps) {
  if (e.op == Op::any) return any(type);
  if (e.is_constant()) return constant(type, e.value);
  const Fact all = fact_of(type);
  if (wraps && is_word(type) && !is_word(e.type) && e.type != Type::boolean && !e.fact.within(all.low, all.high))
    e = make(Op::to_int32, Type::i32, list(std::move(e)));
  return convert(type, std::move(e));
}

struct Retyper {
  void retype(Function& function) {
    for_each_stmt(function.body, [&](Stmt& stmt) {
      if (stmt.assigns()) {
        indices(stmt.target);
        stmt.target.type = type_of(stmt.target.variable);
      }
      Variable* target = stmt.kind == Stmt::Kind::return_ ? function.result : stmt.target.variable;
      if (stmt.kind == Stmt::Kind::fault) {
        retype_fault(stmt.value);
      } else if (stmt.value.exists()) {
        stmt.value = target != nullptr ? stored(std::move(stmt.value), target)
                                       : realised(std::move(stmt.value), {Need::nearest});
      }
    });
  }

  /// A fault's details become words. Those of a message keep their types, which its site records.
  void retype_fault(Expr& details) {
    std::vector<FaultSite>& sites = module.reflection.faults;
    details.type = Type::i32;
    FaultSite site = sites.at(static_cast<std::size_t>(details.args.front().value));
    if (!site.own) {
      for (Expr& part : details.args) part = constant(Type::i32, part.value);
      return;
    }
    // Each copy that unrolling has made may have other types.
    std::vector<Expr> words = list(integer(std::ssize(sites)));
    for (Expr& part : std::span(details.args).subspan(1)) {
      const Expr value = realised(std::move(part), {Need::exact});
      const Expr exact = value.is_constant() ? constant(value.type, value.value) : value;
      const bool is_double = exact.type == Type::f64 || exact.type == Type::wide;
      site.own->values.push_back(is_double                 ? Uniform::Type::f64
                                 : exact.type == Type::f32 ? Uniform::Type::f32
                                 : exact.type == Type::u32 ? Uniform::Type::u32
                                                           : Uniform::Type::i32);
      if (!is_double) words.push_back(convert(Type::i32, is_word(exact.type) ? exact : bitcast(Type::u32, exact)));
      for (int half = 0; is_double && half < 2; ++half)
        words.push_back(convert(Type::i32, lane(make(Op::double_bits, Type::wide, list(exact)), half)));
    }
    if (words.size() == 1) words.push_back(integer(0));
    details.args = std::move(words);
    sites.push_back(std::move(site));
  }

  Type type_of(Variable* variable) { return types.try_emplace(variable, typing.type_of(*variable)).first->second; }

  Expr stored(Expr value, Variable* target) {
    const Type type = type_of(target);
    if (is_whole_array(value)) {
      for (Expr& item : value.args) item = stored(std::move(item), target);
      return typed(std::move(value), type);
    }
    const Demand demand = typing.demand_for(*target, value);
    value = realised(std::move(value), demand);
    if (typing.is_wide(type) && demand.need == Need::nearest) value = coerced(std::move(value), module.real(), false);
    if (target->space != AddressSpace::result || type != Type::wide)
      return coerced(std::move(value), type, demand.need == Need::low_bits);
    // With no doubles to compute in, a result still leaves as one.
    const bool is_in_float = value.type == Type::f32 && !(value.is_constant() && value.fact.is_integral());
    return make(Op::double_bits, Type::wide,
                list(coerced(std::move(value), is_in_float ? Type::f32 : Type::wide, false)));
  }

  void indices(Expr& access) {
    for (int i = 0; i < std::ssize(access.args); ++i) {
      const bool is_index = i < access.variable->rank();
      Expr operand = realised(std::move(access.args[i]), typing.demand_for_operand(*access.variable, i));
      access.args[i] = coerced(std::move(operand), is_index ? Type::i32 : access.variable->type, !is_index);
    }
  }

  /// A read of a variable whose type was chosen for all its reads.
  Expr read(Expr e, Demand asked) {
    Variable* variable = e.op == Op::call ? e.callee->result : e.variable;
    if (variable == nullptr) return e;
    const Demand demand = typing.applied(asked, e.fact);
    const Type type = type_of(variable);
    const Fact fact = e.fact;
    if (is_word(type) && fact.may_be_nan && variable->rank() > 0 && asked.need != Need::low_bits) {
      // The guard gives NaN, which the elements' type cannot hold.
      return typed(std::move(e), demand.need == Need::exact ? typing.holder(fact) : module.real());
    }
    e = typed(std::move(e), type);
    if (!is_word(type) || !fact.fits_word() || e.fact == fact) return e;
    return with_fact(convert(typing.holder(fact), std::move(e)), fact);
  }

  /// The expression, in whichever type meets the demand.
  Expr realised(Expr e, Demand demand) {
    if (e.op == Op::any || (e.is_constant() && e.type == Type::boolean)) return e;
    if (e.is_constant()) {
      // A constant stays exact until its user says which type it wants.
      const Fact fact = Fact::of(e.value);
      return {.op = Op::constant, .type = narrowest_word(fact, module.real()), .value = e.value, .fact = fact};
    }
    if (e.op == Op::call) {
      for (std::size_t i = 0; i < e.args.size(); ++i) e.args[i] = stored(std::move(e.args[i]), e.callee->parameters[i]);
    } else if (e.op == Op::load || e.op == Op::atomic) {
      indices(e);
    } else {
      return operation(std::move(e), demand);
    }
    return read(std::move(e), demand);
  }

  Expr operation(Expr e, Demand demand) {
    if (e.args.empty()) return e;  // A native function may take nothing.
    const Method how = typing.method(e, demand);
    const bool operands_are_integral =
        std::ranges::all_of(e.args, [](const Expr& arg) { return arg.fact.is_integral(); });
    const bool rounds_whole = operands_are_integral && !e.args[0].fact.in_float;
    for (std::size_t i = 0; i < e.args.size(); ++i)
      e.args[i] = realised(std::move(e.args[i]), how.operands.at(i == 0 ? 0 : 1));
    Expr& first = e.args.front();
    if (e.op == Op::native || e.op == Op::vector || e.op == Op::lane ||
        (e.type == Type::boolean && first.type == Type::boolean))
      return e;
    // A word that is a NaN or an infinity must not be a constant, which WGSL would refuse.
    if (e.op == Op::bitcast && e.type == Type::f32)
      return bitcast(e.type, coerced(std::move(first), Type::u32, true) | module.hidden_zero());
    if (e.op == Op::bitcast) return bitcast(e.type, coerced(std::move(first), Type::f32, false));
    if (e.op == Op::convert) return coerced(std::move(first), e.type == Type::number ? Type::i32 : e.type, true);
    if (is_rounding(e.op) && operands_are_integral) return std::move(first);
    if (e.op == Op::to_index && is_word(first.type) && first.fact.fits_i32())
      return convert(Type::i32, std::move(first));
    if (e.op == Op::to_index) return typed(std::move(e), Type::i32);

    const Type type = how.type != Type::none ? how.type : natural_type(e);
    for (std::size_t i = e.op == Op::select ? 1 : 0; i < e.args.size(); ++i)
      e.args[i] = coerced(std::move(e.args[i]), type, how.wraps);
    if (e.type == Type::boolean) return e;
    const Fact fact = e.fact;
    const auto as_result = [&](Expr result) {
      result.fact = stored_in(result.type, fact);
      return result;
    };
    switch (e.op) {
      case Op::to_int32: return as_result(std::move(first));
      case Op::fround: return as_result(convert(type, rounded_to_float(std::move(first), rounds_whole)));
      case Op::pack_color: return typed(std::move(e), Type::u32);
      case Op::random: return typed(std::move(e), module.real());
      default: break;
    }
    if (is_whole_quotient(e.op) && !operands_are_integral)
      return as_result(apply(rounding_of(e.op), make(Op::divide, type, std::move(e.args), e.span)));
    if (type == Type::wide && how.operands[0].purpose <= Demand::Purpose::order) e.value = may_round;
    return typed(std::move(e), type);
  }

  /// A driver drops a conversion to a float and back, so it must not see where a rounded whole number came from.
  Expr rounded_to_float(Expr value, bool is_large_whole) {
    value = convert(Type::f32, std::move(value));
    if (!is_large_whole || value.is_constant()) return value;
    return bitcast(Type::f32, bitcast(Type::u32, std::move(value)) | module.hidden_zero());
  }

  /// A word, if the operands are words and the result fits one.
  [[nodiscard]] Type natural_type(const Expr& e) const {
    Fact all = e.type == Type::boolean ? Fact{} : e.fact;
    for (std::size_t i = e.op == Op::select ? 1 : 0; i < e.args.size(); ++i) {
      if (!is_word(e.args[i].type)) return module.real();
      if (!has(e.op, trait::modular)) all = join(all, e.args[i].fact);
    }
    return narrowest_word(all, module.real());
  }

  Module& module;
  const Typing& typing;
  std::unordered_map<Variable*, Type> types{};
};

}  // namespace

void retype(Module& module, const Typing& typing) {
  Retyper retyper{module, typing};
  for (Function* function : functions_from(module.kernel)) {
    retyper.retype(*function);
    // An effect must stay at the root of its statement, so a conversion of it gets a statement of its own.
    insert_before_each(module, function->body, [&](Stmt& stmt, Builder& code) {
      Expr* inner = &stmt.value;
      while (inner->op == Op::convert || inner->op == Op::to_int32) inner = inner->args.data();
      if (inner != &stmt.value && has_effect(*inner)) *inner = code.let("returned", std::move(*inner));
    });
  }
  // Variables change last, since the typing reads the types that they had.
  for (Variable* result : module.results) retyper.type_of(result);
  for (const auto& [variable, type] : retyper.types) variable->type = type;
  module.reflection.outputs = typing.outputs;
}

}  // namespace kernelc::passes::numbers
