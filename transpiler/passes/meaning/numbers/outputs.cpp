#include "passes/meaning/numbers/outputs.hpp"

#include <cfloat>
#include <cmath>
#include <map>

#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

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
  } else if (all.fits_word()) {
    output.element = all.fits_i32() ? Element::i32 : Element::u32;
  } else if (all.is_integral()) {
    output.element = Element::i53;
  } else {
    output.element = Element::f64;
    output.whole_bits = DBL_MANT_DIG;
  }
}

}  // namespace

std::vector<Output> choose_outputs(const Module& module) {
  std::vector<Output> outputs = module.reflection.outputs;
  if (module.signature.result) return outputs;
  std::map<const Variable*, Components> stored;
  for (const Function* function : functions_from(module.kernel)) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (!stmt.assigns() || stmt.target.variable->storage != Storage::result) return;
      Fact& fact = stored[stmt.target.variable][stmt.target.args.empty() ? 0 : stmt.target.args[0].value];
      fact = join(fact, stmt.value.fact);
    });
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool is_fixed = std::ranges::count(module.signature.float_outputs, outputs[i].name) != 0;
    if (outputs[i].element == Element::f32 && !is_fixed) fit(outputs[i], stored[module.results[i]]);
  }
  return outputs;
}

}  // namespace kernelc::passes::numbers
