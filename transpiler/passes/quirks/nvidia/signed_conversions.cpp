// NVIDIA's driver may take a word's signed and unsigned conversions to a float for the same operation, and compute
// only one of them. So where a shader has both kinds, and each may meet a set top bit, the unsigned one gets an operand
// that the driver cannot match.
//
//   before: max(float(u), float(int(u)))
//   after:  max(float(hidden(u)), float(int(u)))
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

bool converts_top_bit(const Expr& e, Type from) {
  if (e.op != Op::convert || !is_float(e.type) || e.args[0].type != from) return false;
  return !e.args[0].fact.within(0, i32_max);
}

}  // namespace

void hide_unsigned_conversions(Routines& routines) {
  bool has_signed = false;
  for_each_expr(routines.module.entry, [&](Expr& e) { has_signed = has_signed || converts_top_bit(e, Type::i32); });
  if (!has_signed) return;
  for_each_expr(routines.module.entry, [&](Expr& e) {
    if (converts_top_bit(e, Type::u32)) e.args[0] = hidden(routines, std::move(e.args[0]));
  });
}

}  // namespace kernelc::passes::quirks
