// Demand flows backwards, from each use of a number to whatever computes it, until nothing changes. The Plan then says
// which type each variable has, and how each operation is done.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/ir.hpp"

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
  ir::Type type = ir::Type::none;
  std::array<Demand, 2> operands;  ///< Of the first, and of the others.
  bool wraps = false;              ///< Only the operands' low bits count.
};

class Plan {
 public:
  explicit Plan(ir::Module& module) : Plan(module, module.wide()) {}
  Plan(ir::Module& module, ir::Type wide);

  [[nodiscard]] ir::Type type_of(const ir::Variable& variable) const { return decide(variable).first; }
  [[nodiscard]] Demand demand_on(const ir::Variable& variable) const;
  /// What is asked of the values that are assigned to a variable.
  [[nodiscard]] Demand demand_for(const ir::Variable& variable) const { return decide(variable).second; }
  /// The same for one value. A result that is a double only for its whole components holds floats in the others.
  [[nodiscard]] Demand demand_for(const ir::Variable& variable, const ir::Expr& value) const;
  [[nodiscard]] Demand demand_for_index(const ir::Variable& array, int axis) const;
  [[nodiscard]] const std::vector<const ir::Expr*>& definitions_of(const ir::Variable& variable) const;
  /// For any operation but a load, a call or an atomic.
  [[nodiscard]] Method method(const ir::Expr& e, Demand asked) const;

  /// The narrowest type that holds every value exactly.
  [[nodiscard]] ir::Type holder(const ir::Fact& fact) const;
  /// A demand, as it applies to such a value.
  [[nodiscard]] Demand applied(Demand demand, const ir::Fact& fact) const;
  [[nodiscard]] bool is_wide(ir::Type type) const { return type == wide_; }
  [[nodiscard]] bool is_done_in_wide(const ir::Expr& e) const;
  [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }
  /// Weighs the exact numbers that are not in a word, and the results that are not floats. It leaves out those that
  /// are needed only for a lesser purpose.
  [[nodiscard]] int cost(Demand::Purpose least = Demand::Purpose::value) const;

 private:
  struct Usage {
    ir::Fact contents;
    Demand demand;
    bool needs_high_bits = false;  ///< Some read wants more than the low bits can tell.
    std::vector<const ir::Expr*> definitions;
    Demand passed_on;
  };

  void collect(const ir::Function& function);
  void propagate(const ir::Expr& e, Demand demand);
  void demand_read(const ir::Variable& variable, const ir::Fact& read, Demand demand);
  [[nodiscard]] std::pair<ir::Type, Demand> decide(const ir::Variable& variable) const;
  [[nodiscard]] std::pair<ir::Type, Demand> decide_result(const ir::Variable& result) const;
  [[nodiscard]] Method arithmetic(const ir::Expr& e, Demand demand) const;
  [[nodiscard]] Method division(const ir::Expr& e, Demand asked) const;
  [[nodiscard]] Method comparison(const ir::Expr& e) const;

  ir::Module& module_;
  ir::Type wide_;
  std::vector<Output> outputs_;
  std::unordered_map<const ir::Variable*, Usage> usage_;
  std::vector<std::pair<const ir::Expr*, Demand>> work_;
  std::unordered_map<const ir::Expr*, std::pair<int, Demand::Purpose>> costs_;
};

}  // namespace kernelc::passes::numbers
