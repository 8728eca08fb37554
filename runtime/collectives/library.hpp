// The runtime's own kernels. They are written in the kernel language, and so serve every back end.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shaders/kernel_shaders.hpp"

namespace kernelc::runtime {

/// An argument of one of them.
struct Operand {
  /// The array's bytes, seen as any element type and shape.
  static Operand array(DeviceArray& storage, Element element, Shape shape);
  /// The array's elements, on one axis.
  static Operand flat(DeviceArray& storage) { return array(storage, storage.element, {storage.count()}); }
  static Operand whole(std::int64_t value, ScalarType type = ScalarType::i32);
  static Operand wholes(std::span<const std::int64_t> values);
  static Operand real(double value);

  ParameterType type;
  Call::Argument argument;
  DeviceArray* storage = nullptr;
};

class Library {
 public:
  struct Options {
    Extent threads{1, 1, 1};
    Element result = Element::f32;
    Precision precision = Precision::single;
    std::optional<Reduce> reduce;
  };

  explicit Library(Engine& engine) : engine_(engine) {}

  /// Each output has one axis.
  std::vector<DeviceArray> run_all(const std::string& name, const Options& options,
                                   const std::vector<Operand>& operands);

  DeviceArray run(const std::string& name, const Options& options, const std::vector<Operand>& operands) {
    return std::move(run_all(name, options, operands).front());
  }

 private:
  KernelShaders& routine(const std::string& name);

  Engine& engine_;
  std::optional<Script> script_;
  std::map<std::string, std::unique_ptr<KernelShaders>> routines_;
};

}  // namespace kernelc::runtime
