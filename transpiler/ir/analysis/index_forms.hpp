// An index as a function of the thread, for telling whether two threads can reach one cell.
//
//   y * 64 + x                      64·y + x
//   x * 3 + k, for k < 3            3·x + (0..2)
//   Math.floor(x / 8) * 16 + x % 8  16·x₈ + x₁, where the digits x₁ and x₈ make up x = 8·x₈ + x₁
//
// An Affine (affine.hpp) is exact, and is for typed code. This is for lowered code, and can say "some number in a
// range".
#pragma once

#include <set>

#include "ir/analysis/definitions.hpp"

namespace kernelc::ir {

/// A digit of a thread's coordinate, in a mixed radix that the kernel's own divisions suggest.
struct Digit {
  int axis = 0;
  double weight = 1;

  auto operator<=>(const Digit&) const = default;
};

/// `factor` times any whole number from `low` to `high`.
struct Multiple {
  double factor = 1;
  double low = 0;
  double high = 0;

  bool operator==(const Multiple&) const = default;
};

/// The least and the greatest that a sum of them can be, as a Multiple of 1.
Multiple range_of_sum(const std::vector<Multiple>& terms);

struct IndexForm {
  double constant = 0;
  std::map<Digit, double> digits{};          ///< With their factors.
  std::map<std::size_t, double> uniforms{};  ///< Likewise, numbered values that are the same in every thread.
  std::vector<Multiple> unknowns{};

  void add(const IndexForm& other, double factor = 1);
  [[nodiscard]] double factor_of(Digit digit) const { return digits.contains(digit) ? digits.at(digit) : 0; }
  [[nodiscard]] bool is_uniform() const { return digits.empty() && unknowns.empty(); }
  bool operator==(const IndexForm&) const = default;
};

/// For a module whose ranges have been analysed.
class IndexForms {
 public:
  /// Finds the forms of these indices.
  IndexForms(Module& module, const std::vector<const Expr*>& indices);

  [[nodiscard]] const IndexForm& of(const Expr& index) const { return *forms_.at(&index); }
  /// Those of the whole grid.
  [[nodiscard]] std::vector<Digit> digits() const;
  /// What a digit can be while the coordinate is in a range.
  [[nodiscard]] Multiple range_of(Digit digit, const Fact& coordinate) const;

 private:
  using Form = std::optional<IndexForm>;  ///< Nothing for a value that may have a fraction.

  struct Division {
    IndexForm quotient;
    IndexForm remainder;
  };
  /// An operation on uniform values, which stands for its result.
  struct UniformValue {
    Op op;
    const Variable* variable;
    std::vector<IndexForm> operands;

    bool operator==(const UniformValue&) const = default;
  };

  Form find(const Expr& e);
  Form of_operation(const Expr& e);
  Form of_bit_operation(const Expr& e);
  Form of_uniform(const Expr& e);
  Form of_variable(const Variable& variable, const Expr& read);
  /// How far a counter that started as `start` can have risen where a loop's condition holds.
  double rise_allowed_by(const Expr& condition, const Variable& counter, const IndexForm& start);
  std::optional<Division> divide(const Expr& dividend, double divisor);
  void split(Digit digit, double radix);

  Module& module_;
  Definitions definitions_;
  std::array<std::set<double>, 3> weights_{{{1}, {1}, {1}}};
  bool has_split_ = false;
  std::vector<UniformValue> uniforms_;
  /// For a read of a counter in the body of its loop, the condition that still holds there.
  std::unordered_map<const Expr*, const Expr*> conditions_;
  std::unordered_map<const Expr*, Form> forms_;
};

}  // namespace kernelc::ir
