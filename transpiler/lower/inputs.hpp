// What a kernel is given at each run: its parameters, the constants that the host binds, the grid, and random numbers.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

class Inputs {
 public:
  /// Lists the inputs in the module's reflection.
  Inputs(Memory& memory, const Entry& entry, const Node& kernel);

  /// Of the input with this index, which for a parameter is its position.
  Value value(int index, Site site);
  [[nodiscard]] const std::map<std::string, Value>& bound_constants() const { return bound_constants_; }

  static bool is_grid(const std::string& object) { return object == "this.thread" || object == "this.output"; }
  /// A member of `object`, which is "this.thread" or "this.output"; or all its members.
  Scalar grid_member(const std::string& object, const std::string& key, Span span);
  Record whole_grid(const std::string& object, Span span);
  /// As the signature or the script states it, and otherwise as the kernel uses it.
  int grid_rank();
  /// How many axes of `this.thread` the kernel has used.
  [[nodiscard]] int thread_axes() const { return thread_axes_; }

  Scalar random(Span span);

  /// Once the kernel is lowered: gives the warnings that only matter for an array that it uses.
  void finish();

 private:
  Value object(int index, int guess, Site site);
  Value column(int table, const std::string& key, Span span, Site site);
  void warn_of_doubles(const Input& input, Span span);
  ir::Variable* string_table(const std::vector<std::string>& strings);

  Memory& memory_;
  ir::Module& module_;
  int stated_rank_;
  int thread_axes_ = 1;
  ir::Variable* draws_;  ///< Counts a thread's random numbers.
  std::map<std::string, Value> bound_constants_;
};

/// The variable for an array among the module's inputs. An axis that only the host knows is 0 in `shape`.
ir::Variable* add_input_array(ir::Module& module, int index, std::vector<int> shape);

}  // namespace kernelc::lower
