// A result is a float by default, but a whole one must be stored exactly. Its range says which element type it needs:
//
//   return x * 0.5                    f32
//   return count                      f32, where count is at most 2^24
//   return Math.imul(a, b) >>> 0      u32
//   return s * 16807 % m              i53, where it may be NaN or pass 32 bits
//   return [id, distance]             f64, where id may pass 2^24
#include <cfloat>

#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

/// What is stored in each component of a result, by its position.
using Components = std::map<double, Fact>;

/// The bits that hold these numbers, rounded up to one of four counts, since each count is a shader of the next kernel.
int whole_bits_of(const Fact& fact) {
  for (const int bits : {8, 16, FLT_MANT_DIG}) {
    if (fact.magnitude() <= std::exp2(bits)) return bits;
  }
  return FLT_MAX_EXP;
}

void fit(Output& output, const Components& components) {
  Fact all;
  bool floats_suffice = true;
  for (const auto& [position, fact] : components) {
    all = join(all, fact);
    floats_suffice = floats_suffice && (!fact.is_integral() || fact.in_float);
  }
  if (floats_suffice) {
    output.whole_bits = all.is_integral() ? whole_bits_of(all) : 0;
  } else if (all.is_integral()) {
    output.element = all.may_be_nan ? Element::i53 : narrowest_whole_element(all.low, all.high);
  } else {
    output.element = Element::f64;
    output.whole_bits = DBL_MANT_DIG;
  }
}

}  // namespace

std::vector<Output> choose_outputs(const Module& module) {
  std::vector<Output> outputs = module.reflection.outputs;
  std::map<const Variable*, Components> stored;
  for_each_stmt(module.kernel, [&](const Stmt& stmt) {
    if (!stmt.assigns() || stmt.target.variable->space != AddressSpace::result) return;
    Fact& fact = stored[stmt.target.variable][stmt.target.args.empty() ? 0 : stmt.target.args[0].value];
    fact = join(fact, stmt.value.fact);
  });
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool is_fixed = module.signature.result_of(outputs[i].name) ||
                          std::ranges::count(module.signature.float_outputs, outputs[i].name) != 0;
    if (outputs[i].element == Element::f32 && !is_fixed) fit(outputs[i], stored[module.results[i]]);
  }
  return outputs;
}

}  // namespace kernelc::passes::numbers
