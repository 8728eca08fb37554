#include "kernelc/plan.hpp"

namespace kernelc {
namespace {

/// A reduction of the partial results of another. Only argmin and argmax have `positions`.
Shader compile_fold(const Request& request, Element partial, Element total) {
  const auto array_of = [](Element element) {
    return ParameterType{.kind = ParameterType::Kind::array, .element = element, .rank = 1};
  };
  const Script script({{"<kernelc>.js", "function fold(values, positions) { return values[this.thread.x]; }"}});
  const Signature signature{.parameters = {array_of(partial), array_of(Element::i32)},
                            .grid_rank = 1,
                            .result = total,
                            .precision = total == Element::f64 ? Precision::double_ : Precision::single,
                            .bounds = Bounds::zero,
                            .reduce = request.signature.reduce,
                            .positions = 1};
  return compile(script, script.find(), {.signature = signature, .target = request.target});
}

}  // namespace

Plan compile_plan(const Script& script, const Entry& kernel, const Request& request) {
  Plan plan;
  plan.steps.push_back({.shader = compile(script, kernel, request)});
  if (!request.signature.reduce) return plan;

  // Each workgroup leaves a partial result, and those are folded until one is left.
  const Reduce kind = *request.signature.reduce;
  const Output partial = plan.steps.front().shader.reflection.outputs.front();
  const Element total = reduced_element(kind, partial.element, partial.whole_bits);
  const std::vector<int> partials = gives_position(kind) ? std::vector{0, 1} : std::vector{0};
  plan.steps.front().writes = partials;
  if (partial.element != total)
    plan.steps.push_back({compile_fold(request, partial.element, total), partials, partials});
  plan.steps.push_back({compile_fold(request, total, total), partials, partials, true});
  return plan;
}

}  // namespace kernelc
