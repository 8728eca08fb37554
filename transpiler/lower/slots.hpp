// Values that are one of several, chosen at run time. Each gives a Choice, whose selector it keeps up to date.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

/// A variable that is reassigned. It copies each value into a holder, and has a holder for each shape of value.
class Slot {
 public:
  Slot(Memory& memory, Site site, std::string name);

  Value read(Span span) const;
  void assign(Value value, Site site);
  /// Whether the value has another shape than all that the variable has been given so far.
  [[nodiscard]] bool is_new_shape(const Value& value) const;

 private:
  void add_holder(const Value& like);

  Memory* memory_;
  Site site_;
  std::string name_;
  int since_;
  std::vector<Value> holders_;
  ir::Variable* selector_ = nullptr;
  Category category_ = Category::undefined;  ///< Of its first value that was not absent.
};

/// The arrays, objects or functions that one `?:` or one call may give. It copies none of them.
class Merge {
 public:
  Merge(Memory& memory, std::string name) : memory_(memory), name_(std::move(name)) {}

  /// Makes this the value, on the path that is being lowered.
  void add(Value value, Site site);
  /// Undefined if there is none yet.
  [[nodiscard]] Value value() const;
  [[nodiscard]] bool has_reference() const { return std::ranges::any_of(alternatives_, &Value::is_reference); }

 private:
  Memory& memory_;
  std::string name_;
  std::vector<Value> alternatives_;
  std::vector<std::size_t> owned_;  ///< Those that are a literal's storage, which another of its shape can reuse.
  ir::Variable* selector_ = nullptr;
};

}  // namespace kernelc::lower
