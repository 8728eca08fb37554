// A texture unit filters fast but roughly: it may blend in a neighbour of weight zero, which spoils the answer if that
// is NaN or huge, and its texels may be narrower than the elements. So `this.sample` takes the texture's word only
// between elements, and only if it is finite. Anywhere else it interpolates the array's own elements.
//
//   before: sample a, x
//   after:  v = texture(a, x) * scale + bias;  x is not whole and v is finite ? v : mix(a[floor x], a[ceil x])
//
// A constant whole x, such as a colour's channel, is never between elements. Such a sample needs no texture at all.
//
// A host with no texture to offer gives a scale of NaN. After this pass a sample is the GPU's own, and gives a texel.
#include <cmath>

#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

/// Coordinates are x first, and so in the reverse order of the array's axes.
Expr length_along(Module& module, const Variable& input, int coordinate) {
  return module.size(input, input.rank() - 1 - coordinate);
}

void try_texture(Builder& code, Variable& input, const std::vector<Expr>& point) {
  const auto uniform = [&](Quantity::Kind kind) {
    return load(code.module.uniform({.kind = kind, .input = input.index}));
  };
  Expr texel{.op = Op::sample, .type = Type::f32, .variable = &input};
  Expr is_between = boolean(true);
  for (int i = 0; i < input.rank(); ++i) {
    texel.args.push_back((point[i] + 0.5) / convert(Type::f32, length_along(code.module, input, i)));
    is_between = std::move(is_between) && builtins::floor(point[i]) < point[i];
  }
  if (input.rank() == 1) texel.args.push_back(constant(Type::f32, 0.5));
  const Expr filtered = code.let(
      "filtered", std::move(texel) * uniform(Quantity::Kind::sample_scale) + uniform(Quantity::Kind::sample_bias));
  code.give_if(std::move(is_between) && builtins::is_finite(filtered), filtered);
}

/// Where a coordinate falls between two elements of an axis.
struct Neighbours {
  Expr low;
  Expr high;
  Expr weight;            ///< Of `high`.
  bool is_whole = false;  ///< The coordinate is known to be `low`.
};

/// The value within the part of the array that the leading `indices` choose.
Expr blend(Builder& code, Variable* array, const std::vector<Neighbours>& axes, std::vector<Expr> indices) {
  if (indices.size() == axes.size()) {
    Expr read = load(array, std::move(indices));
    read.is_inside = true;
    return code.let("corner", convert(axes.front().weight.type, std::move(read)));
  }
  const Neighbours& axis = axes.at(indices.size());
  indices.push_back(axis.low);
  Expr low = blend(code, array, axes, indices);
  if (axis.is_whole) return low;
  indices.back() = axis.high;
  const Expr high = blend(code, array, axes, indices);
  return code.let("blend", select(axis.weight > 0, low + (high - low) * axis.weight, low));
}

Expr interpolate(Builder& code, const Variable& input, const std::vector<Expr>& point, bool has_whole_x) {
  std::vector<Neighbours> axes;
  for (int i = input.rank(); i-- > 0;) {
    const Expr last = length_along(code.module, input, i) - 1;
    const Expr whole = code.let("whole", builtins::floor(point[i]));
    // As a float, the last index of a very long axis may have been rounded up.
    const Expr low = code.let("low", minimum(convert(Type::i32, whole), last));
    axes.push_back({low, code.let("high", minimum(low + 1, last)), code.let("weight", point[i] - whole)});
  }
  axes.back().is_whole = has_whole_x;
  // The kernel's own reads have not chosen a type for an array that is only sampled.
  const Element element = code.module.reflection.inputs.at(input.index).type.element;
  Variable* array = code.module.copy_variable(input);
  array->type = element == Element::i32 ? Type::i32 : element == Element::u32 ? Type::u32 : point.front().type;
  return blend(code, array, axes, {});
}

void write_sampler(Routines& routines, Builder& code, Variable& input, std::vector<Expr> point, bool has_whole_x) {
  const Type type = point.front().type;
  Expr is_nan = boolean(false);
  for (const Expr& coordinate : point) is_nan = std::move(is_nan) || builtins::is_nan(routines, coordinate);
  code.give_if(std::move(is_nan), constant(type, not_a_number));
  for (int i = 0; i < input.rank(); ++i) {
    const Expr last = convert(type, length_along(code.module, input, i) - 1);
    point[i] = code.let(point[i].variable->name + "Inside", minimum(maximum(point[i], 0), last));
  }
  if (type == Type::f32 && !has_whole_x) try_texture(code, input, point);
  code.give(interpolate(code, input, point, has_whole_x));
}

}  // namespace

void expand_samples(Routines& routines) {
  for_each_expr(routines.module.entry, [&](Expr& e) {
    if (e.op != Op::sample) return;
    Variable& input = *e.variable;
    const Expr& x = e.args.front();
    const bool has_whole_x = x.is_constant() && x.value == std::floor(x.value);
    const auto body = [&](Builder& code, const Routines::Parameters& p) {
      write_sampler(routines, code, input, p, has_whole_x);
    };
    auto coordinates = builtins::named({"x", "y", "z"}, std::move(e.args));
    e = routines.call(input.name + (has_whole_x ? "_channel" : "_sample"), e.type, std::move(coordinates), body,
                      input.index);
  });
}

}  // namespace kernelc::passes
