// What code gives back: a helper to its caller, and the kernel to the host.
#pragma once

#include "lower/slots.hpp"

namespace kernelc::lower {

/// The `return`s of one call of a helper. A scalar is the IR function's result; an array or object stays where it is.
class Returns {
 public:
  /// `body` is the site of the helper itself, within the call.
  Returns(Memory& memory, ir::Function& function, std::string name, Site body);

  void add(Value value, Site site);
  /// Calls the function, whose body is now complete, and gives the value of the call.
  Value call(std::vector<Expr> arguments, Span span);
  /// False if every path throws, or ends in a tail call.
  [[nodiscard]] bool is_reached() const { return is_reached_; }

 private:
  Memory& memory_;
  ir::Function& function_;
  std::string name_;
  Site body_;
  int first_own_variable_;
  std::optional<Cell> scalar_;
  Merge aggregate_;
  /// By the number on its Op::any: what a `return` gives if the helper turns out to give scalars. The first is for one
  /// whose value nobody reads.
  std::vector<Value> pending_{Value{}};
  bool is_reached_ = false;
};

/// The kernel's outputs: returned values, a colour, and a kernel map's parts.
///
/// The returned outputs come first in Module::results, and a `return` of the kernel carries all their components, end
/// to end, nothing for undefined, or Op::any after a fault. The returns pass stores them.
class Outputs {
 public:
  Outputs(Memory& memory, const script::KernelDefinition& kernel);

  void add_return(Value value, Site site);
  /// If the helper is a part of the kernel map, stores what this call of it gave. Gives that back.
  Value record_part(const Node& helper, Value result, Site call);
  void set_color(std::vector<Value> arguments, Span span);
  /// Adds the outputs that nothing has set, and puts all in their order.
  void finish();
  /// Of all the outputs, in order. It may be asked after an error too.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  /// A number is one component, and an array is two or more.
  std::vector<Expr> components_of(const std::string& output, Value value, Span span);
  /// Adds the output if it is new. Gives its index.
  std::size_t declare(const std::string& name, std::size_t components, Span span, bool is_color = false);

  Memory& memory_;
  ir::Module& module_;
  const script::KernelDefinition& kernel_;
  std::optional<Value> first_result_;
  std::vector<std::string> returned_;  ///< The outputs of the first `return e`.
};

}  // namespace kernelc::lower
