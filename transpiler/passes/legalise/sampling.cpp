#include "passes/legalise/sampling.hpp"

#include <array>
#include <string>
#include <vector>

#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr std::array coordinate_names{"x", "y", "z"};

/// Where a coordinate falls between two elements of an axis.
struct Interval {
  Expr low;
  Expr high;
  Expr weight;  ///< Of `high`.
};

/// Writes the body of one array's routine. Coordinates are x first, and so in the reverse order of the array's axes.
class Sampler {
 public:
  Sampler(Routines& routines, Builder& code, Variable& input, Type type)
      : routines_(routines), module_(routines.module), code_(code), input_(input), type_(type) {}

  void write(const Routines::Parameters& coordinates) {
    Expr is_nan = boolean(false);
    for (const Expr& coordinate : coordinates) is_nan = std::move(is_nan) || builtins::is_nan(routines_, coordinate);
    code_.give_if(std::move(is_nan), constant(type_, not_a_number));
    for (int i = 0; i < input_.rank(); ++i) {
      const Expr last = convert(type_, length(i) - 1);
      point_.push_back(
          code_.let(std::string(coordinate_names.at(i)) + "Inside", minimum(maximum(coordinates[i], 0), last)));
    }
    if (type_ == Type::f32) try_texture();
    code_.give(interpolate());
  }

 private:
  [[nodiscard]] Expr length(int coordinate) const { return module_.size(input_, input_.rank() - 1 - coordinate); }

  [[nodiscard]] Expr uniform(Quantity::Kind kind) const {
    return load(module_.uniform({.kind = kind, .input = input_.index}));
  }

  void try_texture() {
    Expr texel{.op = Op::sample, .type = Type::f32, .variable = &input_};
    Expr is_between = boolean(true);
    for (int i = 0; i < input_.rank(); ++i) {
      texel.args.push_back((point_[i] + 0.5) / convert(Type::f32, length(i)));
      is_between = std::move(is_between) && builtins::floor(point_[i]) < point_[i];
    }
    if (input_.rank() == 1) texel.args.push_back(constant(Type::f32, 0.5));
    const Expr filtered = code_.let(
        "filtered", std::move(texel) * uniform(Quantity::Kind::sample_scale) + uniform(Quantity::Kind::sample_bias));
    code_.give_if(std::move(is_between) && builtins::is_finite(filtered), filtered);
  }

  Expr interpolate() {
    for (int i = input_.rank(); i-- > 0;) {
      const Expr whole = code_.let("whole", builtins::floor(point_[i]));
      // As a float, the last index of a very long axis may have been rounded up.
      const Expr low = code_.let("low", minimum(convert(Type::i32, whole), length(i) - 1));
      intervals_.push_back(
          {low, code_.let("high", minimum(low + 1, length(i) - 1)), code_.let("weight", point_[i] - whole)});
    }
    // The kernel's own reads have not chosen a type for an array that is only sampled.
    const Element element = module_.reflection.inputs.at(input_.index).type.element;
    elements_ = module_.copy_variable(input_);
    elements_->type = element == Element::i32 ? Type::i32 : element == Element::u32 ? Type::u32 : type_;
    return blend({});
  }

  /// The value within the part of the array that the leading `indices` choose.
  Expr blend(std::vector<Expr> indices) {
    if (std::ssize(indices) == input_.rank()) {
      Expr read = load(elements_, std::move(indices));
      read.is_inside = true;
      return code_.let("corner", convert(type_, std::move(read)));
    }
    const Interval& interval = intervals_.at(indices.size());
    indices.push_back(interval.low);
    const Expr low = blend(indices);
    indices.back() = interval.high;
    const Expr high = blend(indices);
    return code_.let("blend", select(interval.weight > 0, low + (high - low) * interval.weight, low));
  }

  Routines& routines_;
  Module& module_;
  Builder& code_;
  Variable& input_;
  Type type_;
  std::vector<Expr> point_;          ///< The coordinates, clamped to the array.
  std::vector<Interval> intervals_;  ///< One for each of the array's axes.
  Variable* elements_ = nullptr;
};

}  // namespace

void expand_samples(Routines& routines) {
  for (Function* function : functions_from(routines.module.entry)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op != Op::sample) return;
      Variable& input = *e.variable;
      const Type type = e.type;
      std::vector<Routines::Argument> arguments;
      for (Expr& coordinate : e.args)
        arguments.push_back({coordinate_names.at(arguments.size()), std::move(coordinate)});
      e = routines.call(
          input.name + "_sample", type, std::move(arguments),
          [&](Builder& code, const auto& p) { Sampler(routines, code, input, type).write(p); }, input.index);
    });
  }
}

}  // namespace kernelc::passes
