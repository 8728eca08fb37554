// What a kernel names but does not declare: the script's functions and constants, and JavaScript's own globals.
#pragma once

#include "lower/inputs.hpp"

namespace kernelc::lower {

class OuterScope {
 public:
  OuterScope(const script::Program& program, const Entry& entry, ir::Module& module, const Inputs& inputs)
      : program_(program), entry_(entry), module_(module), inputs_(inputs) {}

  /// Refuses an identifier that has no value here.
  Value read(const Node& name);
  /// What the script has for an identifier, or for a chain of members on one.
  [[nodiscard]] std::optional<script::Outer> find(const Node& path) const {
    return program_.outer(entry_, path, module_.signature);
  }
  /// Refuses a NotConstant, with `help` if the user can supply it.
  Value value_of(const script::Outer& outer, const std::string& name, const Node& use, const std::string& help = {});

  /// `this.constants.NAME`.
  Value constant(const std::string& name, const Node& use);
  [[nodiscard]] bool has_constant(const std::string& name) const {
    return is_given(name) || program_.constant(entry_, name);
  }

 private:
  [[nodiscard]] bool is_given(const std::string& name) const;
  [[nodiscard]] std::string suggestion_for(const Node& unknown) const;

  // constants.cpp
  Value value_of(const Constant& constant, const std::string& name);

  const script::Program& program_;
  const Entry& entry_;
  ir::Module& module_;
  const Inputs& inputs_;
  std::map<const Constant*, Value> values_;
  std::vector<std::shared_ptr<const Constant>> kept_;  ///< So that no other constant takes an address in `values_`.
};

}  // namespace kernelc::lower
