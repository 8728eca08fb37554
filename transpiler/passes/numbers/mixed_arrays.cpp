#include "passes/numbers/mixed_arrays.hpp"

#include <fmt/format.h>

#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "kernelc/wording.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

namespace {

/// The bits of a double's low word that a float lacks.
constexpr double extra_bits = 0x1fffffff;

Expr checked(Module& module, Expr read) {
  Function* check = module.add_function("checkedElement");
  check->is_pure = true;
  check->result = module.add_variable("result", Type::number);
  std::vector<Expr> indices = read.args;
  for (Expr& index : read.args)
    index = load(check->parameters.emplace_back(module.add_variable("index", Type::number, {}, Storage::parameter)));

  // Read as u32, an array of doubles gives each one's low word.
  Expr low_word = read;
  low_word.variable = module.copy_variable(*read.variable);
  low_word.variable->type = Type::u32;
  low_word.variable->fact = fact_of(Type::u32);
  const int site = module.add_fault(
      read.span, "this element is a whole number that a float would round, in an array that holds fractions too",
      fmt::format("let the earlier kernel return it as a field of its own, as in {{ id, distance }}, or set {}",
                  spell(Setting::double_precision)));
  Builder code(module, check->body);
  code.when(not_equal(std::move(low_word) & extra_bits, 0), [&] { code.add(fault(number(site), number(0))); });
  const Span span = read.span;
  code.give(std::move(read));
  return call(check, std::move(indices), span);
}

}  // namespace

void check_mixed_arrays(Module& module) {
  if (module.real() == Type::f64) return;
  for (Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op != Op::load || e.variable->storage != Storage::input) return;
      const ParameterType& type = module.reflection.inputs.at(e.variable->index).type;
      if (type.element == Element::f64 && type.whole_bits != 0) e = checked(module, std::move(e));
    });
  }
}

}  // namespace kernelc::passes::numbers
