// Where it has computed p - q, NVIDIA's driver takes q - p for its negation, even in `precise` code. That is -0 where
// the two are equal. So one of each such pair is written as a sum.
//
//   before: (p - q) * (q - p)
//   after:  (p - q) * (q + hidden(-p))
#include <bit>
#include <set>

#include "ir/analysis/definitions.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

/// Equal for values that are computed alike, through names too. It looks only so deep, which at worst finds a pair
/// where there is none.
std::uint64_t fingerprint(const Expr& named, const Definitions& definitions, int depth = 6) {
  const Expr& e = definitions.origin_of(named);
  std::uint64_t hash = std::bit_cast<std::uint64_t>(e.value);
  const auto mix = [&](std::uint64_t part) { hash = std::rotl((hash ^ part) * 0x9e3779b97f4a7c15, 29); };
  mix(static_cast<std::uint64_t>(e.op));
  mix(e.variable != nullptr ? e.variable->id : -1);
  for (const Expr& operand : e.args) mix(depth > 0 ? fingerprint(operand, definitions, depth - 1) : 0);
  return hash;
}

}  // namespace

void hide_mirrored_differences(Routines& routines) {
  const Module& module = routines.module;
  // On WebGPU and WebGL, the language lets a zero have either sign.
  if (module.target.dialect == Dialect::wgsl || module.target.is_for_page) return;
  const Definitions definitions(module.entry);
  std::set<std::pair<std::uint64_t, std::uint64_t>> kept;
  std::vector<Expr*> mirrored;
  for_each_expr(builtins::visible_functions(module), [&](Expr& e) {
    if (e.op != Op::subtract || !is_float(e.type)) return;
    const std::uint64_t left = fingerprint(e.args[0], definitions);
    const std::uint64_t right = fingerprint(e.args[1], definitions);
    if (kept.contains({right, left})) {
      mirrored.push_back(&e);
    } else {
      kept.emplace(left, right);
    }
  });
  // Inner ones come first, so none has been moved by the time it is changed.
  for (Expr* difference : mirrored) {
    Expr& last = difference->args.back();
    const Fact fact = negation(last.fact);
    last = hidden(routines, with_fact(-std::move(last), fact));
    difference->op = Op::add;
  }
}

}  // namespace kernelc::passes::quirks
