#include "passes/meaning/numbers/retype.hpp"

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;
using Need = Demand::Need;

namespace {

/// A wrapped word no longer has the range of the number that it stands for.
Expr typed(Expr e, Type type) {
  e.type = type;
  const Fact all = fact_of(type);
  if (is_word(type) && !(e.fact.is_integral() && e.fact.within(all.low, all.high))) e.fact = all;
  return e;
}

/// With `wraps`, a word takes the value's low bits; otherwise the value is known to fit.
Expr coerced(Expr e, Type type, bool wraps) {
  if (e.op == Op::any) return any(type);
  if (e.is_constant()) return constant(type, e.value);
  const Fact all = fact_of(type);
  if (wraps && is_word(type) && !is_word(e.type) && e.type != Type::boolean && !e.fact.within(all.low, all.high)) {
    e = make(Op::to_int32, Type::i32, list(std::move(e)));
  }
  return convert(type, std::move(e));
}

class Retyper {
 public:
  Retyper(Module& module, const Plan& plan) : module_(module), plan_(plan) {}

  void retype(Function& function) {
    for_each_stmt(function.body, [&](Stmt& stmt) {
      if (stmt.assigns()) {
        indices(stmt.target);
        stmt.target.type = type_of(stmt.target.variable);
      }
      Variable* target = stmt.kind == Stmt::Kind::return_ ? function.result : stmt.target.variable;
      if (stmt.kind == Stmt::Kind::fault) {
        for (Expr& part : stmt.value.args) part = constant(Type::i32, part.value);
        stmt.value.type = Type::i32;
      } else if (stmt.value.exists()) {
        stmt.value = target != nullptr ? stored(std::move(stmt.value), target)
                                       : realised(std::move(stmt.value), {Need::nearest});
      }
    });
  }

  /// Last, since the plan reads the types that variables had.
  void finish() {
    for (Variable* result : module_.results) type_of(result);
    for (const auto& [variable, type] : types_) variable->type = type;
  }

 private:
  Type type_of(Variable* variable) { return types_.try_emplace(variable, plan_.type_of(*variable)).first->second; }

  Expr stored(Expr value, Variable* target) {
    const Type type = type_of(target);
    if (value.op == Op::array || value.op == Op::fill) {
      for (Expr& item : value.args) item = stored(std::move(item), target);
      return typed(std::move(value), type);
    }
    const Demand demand = plan_.demand_for(*target, value);
    value = realised(std::move(value), demand);
    if (plan_.is_wide(type) && demand.need == Need::nearest) value = coerced(std::move(value), module_.real(), false);
    if (target->storage != Storage::result || type != Type::wide)
      return coerced(std::move(value), type, demand.need == Need::low_bits);
    // With no doubles to compute in, a result still leaves as one.
    const bool is_in_float = value.type == Type::f32 && !(value.is_constant() && value.fact.is_integral());
    return make(Op::double_bits, Type::wide,
                list(coerced(std::move(value), is_in_float ? Type::f32 : Type::wide, false)));
  }

  void indices(Expr& access) {
    for (int i = 0; i < std::ssize(access.args); ++i) {
      const bool is_index = i < access.variable->rank();
      Expr operand = realised(std::move(access.args[i]), is_index ? plan_.demand_for_index(*access.variable, i)
                                                                  : Demand{Need::low_bits, Demand::Purpose::bits});
      access.args[i] = coerced(std::move(operand), is_index ? Type::i32 : access.variable->type, !is_index);
    }
  }

  /// A read of a variable whose type was chosen for all its reads.
  Expr read(Expr e, Variable* variable, Demand asked) {
    const Demand demand = plan_.applied(asked, e.fact);
    const Type type = type_of(variable);
    const Fact fact = e.fact;
    if (is_word(type) && fact.may_be_nan && variable->rank() > 0 && asked.need != Need::low_bits) {
      // The guard gives NaN, which the elements' type cannot hold.
      return typed(std::move(e), demand.need == Need::exact ? plan_.holder(fact) : module_.real());
    }
    e = typed(std::move(e), type);
    if (!is_word(type) || !fact.fits_word() || e.fact == fact) return e;
    e = convert(plan_.holder(fact), std::move(e));
    e.fact = fact;
    return e;
  }

  /// The expression, in whichever type meets the demand.
  Expr realised(Expr e, Demand demand) {
    switch (e.op) {
      case Op::constant: {
        if (e.type == Type::boolean) return e;
        const Fact fact = Fact::of(e.value);
        // A constant stays exact until its user says which type it wants.
        return {.op = Op::constant,
                .type = fact.fits_word() ? plan_.holder(fact) : module_.real(),
                .value = e.value,
                .fact = fact};
      }
      case Op::any: return e;
      case Op::load:
      case Op::atomic: {
        indices(e);
        Variable* variable = e.variable;
        return read(std::move(e), variable, demand);
      }
      case Op::call: {
        for (std::size_t i = 0; i < e.args.size(); ++i)
          e.args[i] = stored(std::move(e.args[i]), e.callee->parameters[i]);
        Variable* result = e.callee->result;
        if (result == nullptr) return e;
        return read(std::move(e), result, demand);
      }
      default: return operation(std::move(e), demand);
    }
  }

  Expr operation(Expr e, Demand demand) {
    const Method how = plan_.method(e, demand);
    const bool operands_are_integral =
        std::ranges::all_of(e.args, [](const Expr& arg) { return arg.fact.is_integral(); });
    const bool rounds_whole = operands_are_integral && !e.args[0].fact.in_float;
    for (std::size_t i = 0; i < e.args.size(); ++i)
      e.args[i] = realised(std::move(e.args[i]), how.operands.at(i == 0 ? 0 : 1));
    Expr& first = e.args.front();
    if (e.op == Op::native || e.op == Op::vector || e.op == Op::lane ||
        (e.type == Type::boolean && first.type == Type::boolean))
      return e;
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
    const auto with_fact = [&](Expr result) {
      result.fact = fact;
      const Type result_type = result.type;
      return typed(std::move(result), result_type);
    };
    switch (e.op) {
      case Op::to_int32: return with_fact(std::move(first));
      case Op::fround: return with_fact(convert(type, rounded_to_float(std::move(first), rounds_whole)));
      case Op::pack_color: return typed(std::move(e), Type::u32);
      case Op::random: return typed(std::move(e), module_.real());
      default: break;
    }
    if (is_whole_quotient(e.op) && !operands_are_integral) {
      return with_fact(apply(rounding_of(e.op), make(Op::divide, type, std::move(e.args), e.span)));
    }
    if (type == Type::wide && how.operands[0].purpose <= Demand::Purpose::order) e.value = may_round;
    return typed(std::move(e), type);
  }

  /// A driver drops a conversion to a float and back, so it must not see where a rounded whole number came from.
  Expr rounded_to_float(Expr value, bool is_large_whole) {
    value = convert(Type::f32, std::move(value));
    if (!is_large_whole || value.is_constant()) return value;
    return bitcast(Type::f32,
                   bitcast(Type::u32, std::move(value)) | load(module_.uniform({.kind = Quantity::Kind::zero})));
  }

  /// A word, if the operands are words and the result fits one.
  [[nodiscard]] Type natural_type(const Expr& e) const {
    const bool may_wrap = has(e.op, trait::modular);
    Fact all = e.type == Type::boolean ? Fact{} : e.fact;
    for (std::size_t i = e.op == Op::select ? 1 : 0; i < e.args.size(); ++i) {
      if (!is_word(e.args[i].type)) return module_.real();
      if (!may_wrap) all = join(all, e.args[i].fact);
    }
    return all.fits_word() ? plan_.holder(all) : module_.real();
  }

  Module& module_;
  const Plan& plan_;
  std::unordered_map<Variable*, Type> types_;
};

}  // namespace

void retype(Module& module, const Plan& plan) {
  Retyper retyper(module, plan);
  for (Function* function : functions_from(module.kernel)) {
    retyper.retype(*function);
    // An effect must stay at the root of its statement, so a conversion of it gets a statement of its own.
    rewrite(function->body, [&](Stmt& stmt, Block& out) {
      Expr* inner = &stmt.value;
      while (inner->op == Op::convert || inner->op == Op::to_int32) inner = inner->args.data();
      if (inner != &stmt.value && has_effect(*inner)) *inner = Builder(module, out).let("returned", std::move(*inner));
      out.push_back(std::move(stmt));
    });
  }
  retyper.finish();
  module.reflection.outputs = plan.outputs();
}

}  // namespace kernelc::passes::numbers
