#include "core/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "core/reduce.hpp"

namespace kernelc::runtime {

namespace {

PipelineValue value_of(const Array& array) { return {PipelineValue::Handle{Access::state(array), array.shape()}}; }

Array array_of(const PipelineValue::Handle& handle) {
  return Access::array(std::static_pointer_cast<ArrayState>(handle.array));
}

class Pipeline {
 public:
  Pipeline(KernelState& kernel, const RunOptions& options, Intent intent)
      : kernel_(kernel), device_(Access::device(kernel.device())), options_(options), intent_(intent) {}

  Outputs run(const Matched& arguments) {
    if (options_.region) throw ArgumentError("a pipeline cannot run on a region of a grid");
    const auto runner = [this](const Entry& entry, const std::vector<PipelineValue>& values) {
      return call(entry, values);
    };
    Outputs outputs;
    flatten(kernel_.script().run_pipeline(kernel_.entry(), values_of(arguments), kernel_.pipeline_constants(), runner),
            "", outputs);
    if (options_.reduce) outputs.arrays = {{"result", reduced(outputs.result())}};
    deliver(outputs);
    return outputs;
  }

 private:
  [[nodiscard]] std::vector<PipelineValue> values_of(Matched arguments) const {
    while (!arguments.empty() && arguments.back() == nullptr) arguments.pop_back();
    std::vector<PipelineValue> values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& name = kernel_.entry().parameters[i];
      if (arguments[i] == nullptr) {
        throw ArgumentError(fmt::format("the argument '{}' is missing, and a later one is given", name));
      }
      values.push_back(value_of_argument(*arguments[i], name));
    }
    return values;
  }

  [[nodiscard]] PipelineValue value_of_argument(const Argument& argument, const std::string& name) const {
    if (argument.array()) {
      Access::storage(argument.array(), *kernel_.device(), name);
      return value_of(argument.array());
    }
    Constant list{.kind = Constant::Kind::array};
    for (const double value : argument.values()) {
      list.items.push_back(argument.type().scalar == ScalarType::boolean ? Constant::of(value != 0)
                                                                         : Constant::of(value));
    }
    return {argument.type().kind == ParameterType::Kind::vector ? list : list.items.front()};
  }

  PipelineValue call(const Entry& entry, const std::vector<PipelineValue>& values) {
    Arguments arguments;
    // As in JavaScript, arguments past the last parameter are dropped.
    for (std::size_t i = 0; i < std::min(values.size(), entry.parameters.size()); ++i) {
      arguments.positional.push_back(argument_of(values[i], entry.parameters[i]));
    }
    const RunOptions options{.grid = entry.output.empty() ? options_.grid : Grid(), .run_number = options_.run_number};
    const Outputs outputs = invoke_kernel(kernel_, entry, match_arguments(entry, arguments), options, intent_);
    if (outputs.size() == 1 && outputs.begin()->first == "result") return value_of(outputs.result());
    PipelineValue::Fields fields;
    for (const auto& [name, array] : outputs) fields.push_back({name, value_of(array)});
    return {std::move(fields)};
  }

  Argument argument_of(const PipelineValue& value, const std::string& name) {
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) return array_of(*handle);
    if (const auto* constant = std::get_if<Constant>(&value.value)) {
      if (constant->kind == Constant::Kind::boolean) return constant->number != 0;
      if (constant->kind == Constant::Kind::number) return Argument::number(constant->number);
      const bool single = kernel_.options().precision == Precision::single;
      if (const auto array = host_array_of(*constant, single ? Element::f32 : Element::f64)) {
        return device_.upload(*array);
      }
    }
    throw CompileError({{.location = kernel_.entry().location,
                         .message = fmt::format("this pipeline passes an object or an uneven list as '{}'", name),
                         .help = "a kernel takes numbers, booleans and arrays; pass one field or one result"}});
  }

  void flatten(const PipelineValue& value, const std::string& path, Outputs& outputs) {
    const std::string name = path.empty() ? "result" : path;
    const std::string prefix = path.empty() ? "" : path + ".";
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) {
      outputs.arrays.emplace_back(name, array_of(*handle));
    } else if (const auto* fields = std::get_if<PipelineValue::Fields>(&value.value)) {
      for (const auto& [key, field] : *fields) flatten(field, prefix + key, outputs);
    } else if (const auto& constant = std::get<Constant>(value.value);
               const auto array = host_array_of(constant, Element::f64)) {
      outputs.arrays.emplace_back(name, device_.upload(*array));
    } else {
      for (std::size_t i = 0; i < constant.items.size(); ++i) {
        flatten({constant.items[i]}, prefix + (constant.keys.empty() ? std::to_string(i) : constant.keys[i]), outputs);
      }
    }
  }

  Array reduced(const Array& values) {
    const Shape& shape = values.shape();
    if (shape.empty() || shape.size() > 3 || values.size() == 0) {
      throw ArgumentError("a reduction needs a pipeline that returns one number for each cell of a grid");
    }
    const int rank = static_cast<int>(shape.size());
    Call call;
    std::reverse_copy(shape.begin(), shape.end(), call.extent.begin());
    Array answer = new_answer(kernel_.device(), *options_.reduce, values.element(), rank);
    if (intent_ == Intent::prepare) return answer;
    kernel_.device()->post([kind = *options_.reduce, from = Access::state(values)->get(),
                            to = Access::state(answer)->get(), call, rank](Engine& engine) {
      engine.attempt({&to, 1}, [&] { to->replace_with(reduce(engine, kind, *from, nullptr, call, rank)); });
    });
    return answer;
  }

  /// An output may be an argument that is itself about to receive another, so those are copied aside first.
  void deliver(Outputs& outputs) {
    for (const auto& [name, receiver] : options_.into) {
      Access::storage(receiver, *kernel_.device(), name);
      check_receiver(receiver, name, outputs[name].element(), outputs[name].shape());
    }
    if (intent_ == Intent::prepare) return;
    for (auto& output : outputs.arrays) {
      if (std::ranges::count(options_.into, output.second, &Outputs::Named::second) > 0) {
        output.second = output.second.copy();
      }
    }
    for (auto& output : outputs.arrays) {
      const auto receiver = std::ranges::find(options_.into, output.first, &Outputs::Named::first);
      if (receiver == options_.into.end()) continue;
      const Array made = std::exchange(output.second, receiver->second);
      output.second.copy_from(made);
    }
  }

  KernelState& kernel_;
  Device device_;
  const RunOptions& options_;
  Intent intent_;
};

}  // namespace

Outputs invoke_pipeline(KernelState& kernel, const Matched& arguments, const RunOptions& options, Intent intent) {
  return Pipeline(kernel, options, intent).run(arguments);
}

}  // namespace kernelc::runtime
