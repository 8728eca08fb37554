// A result such as [id, distance] is stored as doubles, and the next kernel reads doubles as floats. Its fractions were
// floats to begin with, so an element that a float cannot hold is a whole number, and reading it fails the run.
//
//   before: pairs[i][0]
//   after:  checkedElement(i, 0)
#include "kernelc/wording.hpp"
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

/// The bits of a double's low word that a float lacks.
constexpr double extra_bits = 0x1fffffff;

void give_checked(Builder& code, Expr read) {
  // Read as u32, an array of doubles gives each one's low word.
  Expr low_word = read;
  low_word.variable = code.module.copy_variable(*read.variable);
  low_word.variable->type = Type::u32;
  low_word.variable->fact = fact_of(Type::u32);
  const Span span = read.span;
  const Expr value = code.let("value", std::move(read));
  // A number past 2^53, such as the 1e20 that stands for "far away", is a magnitude.
  code.when(not_equal(std::move(low_word) & extra_bits, 0) && apply(Op::abs, value) <= f64_whole_max, [&] {
    code.fail(span, "this element is a whole number that a float would round, in an array that holds fractions too",
              "let the earlier kernel return it as a field of its own, as in { id, distance }, or set " +
                  spell(Setting::double_precision));
  });
  code.give(value);
}

}  // namespace

void check_mixed_arrays(Module& module) {
  if (module.real() == Type::f64) return;
  for_each_expr(module.kernel, [&](Expr& e) {
    if (e.op != Op::load || e.variable->space != AddressSpace::input) return;
    const ParameterType& type = module.reflection.inputs.at(e.variable->index).type;
    if (type.element != Element::f64 || type.whole_bits == 0) return;
    Expr read = e;
    e = call_new_helper(module, "checkedElement", read.args, read.span, [&](Builder& code, const auto& indices) {
      read.args = indices;
      give_checked(code, read);
    });
  });
}

}  // namespace kernelc::passes::numbers
