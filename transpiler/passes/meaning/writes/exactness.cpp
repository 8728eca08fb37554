// A written array keeps its element type. These checks fail the run where that type would give another answer than
// JavaScript's, beyond the rounding of a fraction. The numbers pass drops each check that ranges show cannot fail.
#include <cfloat>

#include "ir/analysis/accesses.hpp"
#include "ir/analysis/ranges.hpp"
#include "kernelc/wording.hpp"
#include "passes/meaning/writes/steps.hpp"

namespace kernelc::passes::writes {
namespace {

Input& input_of(Module& module, const Expr& access) { return module.reflection.inputs.at(access.variable->index); }

/// Fails the run if `value` is at fault, and the access is not dropped for being outside its array.
void fail_where(Builder& code, Expr& access, Expr& value, const std::function<Expr(const Expr&)>& is_at_fault,
                std::string_view problem, std::string_view better_type, std::string_view other_cure = "") {
  Module& module = code.module;
  Expr fails = boolean(true);
  for (int axis = 0; axis < access.variable->rank(); ++axis) {
    Expr& index = access.args[axis];
    Expr& unrounded = index.op == Op::to_index ? index.args[0] : index;
    unrounded = code.let("index", std::move(unrounded));
    Expr length = module.length(*access.variable, axis);
    length.type = Type::number;
    fails = std::move(fails) && index >= 0 && index < std::move(length);
  }
  value = code.let("value", std::move(value));
  const std::string& name = input_of(module, access).name;
  code.when(is_at_fault(value) && std::move(fails), [&] {
    code.fail(access.span, fmt::format(fmt::runtime(problem), name),
              suggest_element(name, better_type).append(other_cure));
  });
}

void check_stored_value(Builder& code, Expr& access, Expr& value) {
  Input& input = input_of(code.module, access);
  const Element element = input.type.element;
  const bool is_shared = access.op == Op::atomic;
  const bool leaves_integers =
      is_shared || value.fact.may_be_infinite() || (element == Element::u32 && value.fact.low < 0);
  if (!value.fact.is_integral() || (info(element).is_integer && leaves_integers)) input.wants_floats = true;
  const std::string in_doubles = "; and set " + spell(Setting::double_precision);
  if (input.type.is_plain && is_shared) {
    // No one thread can tell whether the result of all their updates fits.
    fail_where(
        code, access, value, [](const Expr&) { return boolean(true); },
        "'{}' has its type only to hold large whole numbers, so threads cannot share a cell of it", "f64", in_doubles);
  } else if (input.type.is_plain) {
    const auto is_lost = [&](const Expr& v) {
      return !(apply(Op::is_integer, v) && v >= info(element).low && v <= info(element).high);
    };
    fail_where(code, access, value, is_lost,
               "'{}' has its type only to hold large whole numbers, and that type cannot hold this value", "f64",
               in_doubles);
  }
  if (element == Element::i53 && !value.fact.is_integral()) {
    fail_where(
        code, access, value, [](const Expr& v) { return apply(Op::floor, v) < v; },
        "'{}' holds whole numbers, and this gives it a fraction", "f64", in_doubles);
  }
  const bool is_sum = is_shared && atomic_kind(access) == Atomic::add;
  if (element == Element::f32 && value.fact.is_integral() && !value.fact.in_float && !is_sum) {
    fail_where(
        code, access, value, [](const Expr& v) { return apply(Op::abs, v) > f32_whole_max; },
        "'{}' holds 32-bit floats, which are not exact for this whole number past 2^24", "i32",
        "; or write Math.fround(value)");
  }
}

bool adds_whole_constant(const ArrayAccess& access) {
  const Expr& e = *access.node;
  return e.op == Op::atomic && atomic_kind(e) == Atomic::add && e.args.back().fact.is_constant() &&
         e.args.back().fact.is_integral() && e.args.back().fact.magnitude() <= 256;
}

/// Whether an access leaves a whole number of at most 2^24 in a cell that had one, or else fails the run.
bool keeps_whole(const ArrayAccess& access) {
  if (access.kind == ArrayAccess::Kind::read) return true;
  const Expr& e = *access.node;
  if (e.op == Op::atomic && atomic_kind(e) == Atomic::add) return e.variable->holds_counts;
  const Fact& fact = e.op == Op::atomic ? e.args.back().fact : access.stmt->value.fact;
  return fact.is_integral() && (!fact.in_float || fact.magnitude() <= f32_whole_max);
}

}  // namespace

void check_operand(Builder& code, Expr& atomic) {
  const ElementInfo& element = info(input_of(code.module, atomic).type.element);
  const Atomic kind = atomic_kind(atomic);
  Expr& operand = atomic.args.back();
  if (is_bit_operator(commuting_operation(kind).value())) {
    operand = apply(Op::to_int32, std::move(operand));
  } else if (element.is_integer && kind == Atomic::add) {
    fail_where(
        code, atomic, operand, [](const Expr& v) { return !apply(Op::is_integer, v); },
        "'{}' holds integers, and this adds what is not one, so the sum would depend on the order of the threads",
        "f32");
  } else if (element.is_integer) {
    // Past one end of the type's range, an operand never wins. Past the other, it would win and then wrap.
    const bool is_min = kind == Atomic::min;
    fail_where(
        code, atomic, operand, [&](const Expr& v) { return !(is_min ? v >= element.low : v < element.high + 1); },
        "'{}' holds integers that cannot reach this value, so the result would depend on the order of the threads",
        "f32");
    const Expr end = number(is_min ? element.high : element.low);
    operand = select(is_min ? operand < end : operand > end, apply(Op::trunc, operand), end);
  }
}

void keep_whole_numbers(Module& module) {
  std::vector<ArrayUse> uses = array_uses(module.kernel);
  std::erase_if(uses, [](const ArrayUse& use) { return !is_changed_argument(use.array); });
  const auto set_whole = [&](Variable& array, bool is_whole) {
    module.reflection.inputs.at(array.index).whole_bits_after = is_whole ? FLT_MANT_DIG : 0;
    array.fact = is_whole ? Fact{.low = -f32_whole_max, .high = f32_whole_max, .may_be_nan = true} : Fact::any_float();
  };
  for (const auto& [array, accesses] : uses) {
    const ParameterType& type = module.reflection.inputs.at(array->index).type;
    if (type.element == Element::f32) set_whole(*array, type.whole_bits > 0 && type.whole_bits <= FLT_MANT_DIG);
  }
  // An array that starts whole is taken to stay so, until a write shows otherwise.
  for (bool has_learnt = true; std::exchange(has_learnt, false);) {
    analyse_ranges(module, *module.kernel);
    for (const auto& [array, accesses] : uses) {
      const Input& input = module.reflection.inputs.at(array->index);
      array->holds_counts = input.type.element == Element::f32 && std::ranges::all_of(accesses, adds_whole_constant);
      if (input.whole_bits_after == 0 || std::ranges::all_of(accesses, keeps_whole)) continue;
      set_whole(*array, false);
      has_learnt = true;
    }
  }
  insert_before_each(module, module.kernel, [](Stmt& stmt, Builder& code) {
    if (is_store(stmt)) check_stored_value(code, stmt.target, stmt.value);
    if (stmt.value.is_update) check_stored_value(code, stmt.value, stmt.value.args.back());
  });
}

}  // namespace kernelc::passes::writes
