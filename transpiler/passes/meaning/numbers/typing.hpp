// Demand flows backwards, from each use of a number to whatever computes it, until nothing changes. The Typing then
// says which type each variable has, and how each operation is done.
#pragma once

#include "ir/analysis/definitions.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes::numbers {

/// What the uses of a whole number need of it.
struct Demand {
  enum class Need : std::uint8_t {
    nothing,
    nearest,   ///< Its value, to a float's precision.
    low_bits,  ///< `x | 0`.
    small,     ///< Exact within ±2^24, and nearest past that.
    exact,
  };
  /// Why it is needed.
  enum class Purpose : std::uint8_t {
    value,  ///< For a float or a result. Past 2^53 it may round otherwise than JavaScript does.
    order,  ///< For `<` and its kin. Likewise.
    bits,   ///< For `%`, a bit operator, a whole quotient or `===`.
    index,
  };

  Need need = Need::nothing;
  Purpose purpose = Purpose::value;
  /// It is a term of a sum that is done in floats. One such rounding is harmless, but an accumulator repeats it.
  bool in_sum = false;

  [[nodiscard]] bool is_strict() const { return need > Need::nearest; }
  [[nodiscard]] Demand with(Need other) const { return {other, purpose}; }
  bool operator==(const Demand&) const = default;
};

/// How one operation is done.
struct Method {
  /// The type that it computes in. `none` is a word where the operands are and the result fits, and else a float.
  Type type = Type::none;
  std::array<Demand, 2> operands;  ///< Of the first, and of the others.
  bool wraps = false;              ///< Only the operands' low bits count.
};

class Typing {
 public:
  explicit Typing(Module& module) : Typing(module, module.wide()) {}
  Typing(Module& module, Type wide);

  [[nodiscard]] Type type_of(const Variable& variable) const { return decide(variable).first; }
  [[nodiscard]] Demand demand_on(const Variable& variable) const;
  /// What is asked of the values that are assigned to a variable.
  [[nodiscard]] Demand demand_for(const Variable& variable) const { return decide(variable).second; }
  /// The same for one value. A result that is a double only for its whole components holds floats in the others.
  [[nodiscard]] Demand demand_for(const Variable& variable, const Expr& value) const;
  /// What is asked of an index. Past the array's axes stand an atomic's other operands.
  [[nodiscard]] Demand demand_for_operand(const Variable& array, int axis) const;
  /// For any operation but a load, a call or an atomic.
  [[nodiscard]] Method method(const Expr& e, Demand asked) const;

  /// The narrowest type that holds every value exactly.
  [[nodiscard]] Type holder(const Fact& fact) const {
    return narrowest_word(fact, fact.in_float ? module_.real() : wide_);
  }
  /// A demand, as it applies to such a value.
  [[nodiscard]] Demand applied(Demand demand, const Fact& fact) const;
  [[nodiscard]] bool is_wide(Type type) const { return type == wide_; }
  [[nodiscard]] bool is_done_in_wide(const Expr& e) const;
  /// Weighs the exact numbers that are not in a word, and the results that are not floats. It leaves out those that
  /// are needed only for a lesser purpose.
  [[nodiscard]] int cost(Demand::Purpose least = Demand::Purpose::value) const;

  const Definitions definitions;
  const std::vector<Output> outputs;

 private:
  struct Needs {
    Fact contents;
    Demand demand;
    bool needs_high_bits = false;  ///< Some read wants more than the low bits can tell.
    Demand passed_on;
  };

  void collect(const Stmt& stmt, const Variable* result);
  void propagate(const Expr& e, Demand demand);
  void demand_read(const Variable& variable, const Fact& read, Demand demand);
  [[nodiscard]] std::pair<Type, Demand> decide(const Variable& variable) const;
  [[nodiscard]] const Output& output_of(const Variable& result) const;
  [[nodiscard]] std::pair<Type, Demand> decide_result(const Variable& result) const;
  [[nodiscard]] Method arithmetic(const Expr& e, Demand demand) const;
  [[nodiscard]] Method division(const Expr& e, Demand asked) const;
  [[nodiscard]] Method comparison(const Expr& e) const;

  Module& module_;
  Type wide_;
  std::unordered_map<const Variable*, Needs> needs_;
  std::vector<std::pair<const Expr*, Demand>> work_;
  std::unordered_map<const Expr*, std::pair<int, Demand::Purpose>> costs_;
};

}  // namespace kernelc::passes::numbers
