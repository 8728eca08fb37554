// What a kernel names but does not declare: the script's functions and constants, and JavaScript's own globals.
#pragma once

#include "lower/environment.hpp"
#include "lower/inputs.hpp"

namespace kernelc::lower {

class OuterScope {
 public:
  OuterScope(const script::Program& program, const Entry& entry, Memory& memory, const Inputs& inputs,
             Environments& environments)
      : program_(program),
        entry_(entry),
        memory_(memory),
        module_(memory.module),
        inputs_(inputs),
        environments_(environments) {}

  /// Refuses an identifier that has no value here.
  Value read(const Node& name);
  /// What the script has for an identifier, or for a chain of members on one.
  [[nodiscard]] std::optional<script::Outer> find(const Node& path) const {
    return path.span.known() ? program_.outer(entry_, path, module_.signature) : std::nullopt;
  }
  [[nodiscard]] std::optional<script::Outer> find_static(const Node& field) const {
    return program_.static_field(entry_, field, module_.signature);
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
  using Items = std::vector<const Constant*>;
  Value value_of(const Constant& constant, const std::string& name);
  Value function_of(const Constant& constant);
  static Value record_of(const Constant& constant, std::vector<Value> fields);
  std::optional<Value> tabulate(const Items& items, std::vector<int> shape, const std::string& name);
  std::optional<Value> tabulate_scalars(const Items& items, const std::vector<int>& shape, const std::string& name);
  std::optional<Value> tabulate_forms(const Items& items, const std::vector<int>& shape, const std::string& name);

  const script::Program& program_;
  const Entry& entry_;
  Memory& memory_;
  ir::Module& module_;
  const Inputs& inputs_;
  Environments& environments_;
  std::map<const Constant*, Value> values_;
  std::vector<std::shared_ptr<const Constant>> kept_;  ///< So that no other constant takes an address in `values_`.
};

}  // namespace kernelc::lower
