// Workgroups cannot wait for each other, so some runs take several dispatches. A plan lists them for any sizes.
#pragma once

#include "kernelc/transpiler.hpp"

namespace kernelc {

/// The steps run in order, and pass results on in numbered scratch arrays. A step makes the ones that it writes anew,
/// with an element for each of its workgroups. What the last step writes becomes the run's outputs.
struct Plan {
  struct Step {
    Shader shader;
    /// Its arguments; it has a thread for each element of the first. With none, it takes the run's arguments and grid.
    std::vector<int> reads{};
    std::vector<int> writes{};  ///< Its outputs. With none, it writes the run's own.
    bool repeats = false;       ///< It runs for as long as it has more than one thread, and so perhaps never.
  };

  std::vector<Step> steps;  ///< The first is what compile() gives.
};

constexpr bool gives_position(Reduce kind) { return kind == Reduce::argmin || kind == Reduce::argmax; }

/// The type of a sum, a minimum or a maximum.
constexpr Element reduced_element(Reduce kind, Element values, int whole_bits) {
  const bool are_whole = info(values).is_integer || (values == Element::f32 && whole_bits != 0);
  if (kind == Reduce::sum && are_whole) return Element::i53;
  // Doubles with whole_bits hold ids beside floats, so their sum is a float, which every back end can make.
  if (kind == Reduce::sum && whole_bits != 0) return Element::f32;
  return info(values).bytes >= 4 ? values : Element::f32;
}

/// All that a run takes. Throws CompileError.
Plan compile_plan(const Script& script, const Entry& kernel, const Request& request);

}  // namespace kernelc
