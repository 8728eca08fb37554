#include "collectives/library.hpp"

#include "device/engine.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

namespace {

constexpr const char* source =
#include "library.js.inc"
    ;

}  // namespace

Operand Operand::array(DeviceArray& storage, Element element, Shape shape) {
  const int rank = static_cast<int>(shape.size());
  return {
      {.kind = ParameterType::Kind::array, .element = element, .rank = rank}, {.shape = std::move(shape)}, &storage};
}

Operand Operand::whole(std::int64_t value, ScalarType type) {
  return {{.scalar = type}, {.values = {static_cast<double>(value)}}};
}

Operand Operand::wholes(std::span<const std::int64_t> values) {
  const int length = static_cast<int>(values.size());
  return {{.kind = ParameterType::Kind::vector, .scalar = ScalarType::i32, .last_axis = length},
          {.values = {values.begin(), values.end()}}};
}

Operand Operand::real(double value) { return {{.scalar = ScalarType::real}, {.values = {value}}}; }

KernelShaders& Library::routine(const std::string& name) {
  std::unique_ptr<KernelShaders>& routine = routines_[name];
  if (!routine) {
    if (!script_) script_ = Script({{"<kernelc>.js", source}});
    KernelShaders::Settings settings{.signature = {.bounds = Bounds::zero}, .target = engine_.capabilities.target};
    settings.target.rgba8 = false;
    routine = std::make_unique<KernelShaders>(*script_, script_->find(name), std::move(settings));
  }
  return *routine;
}

std::vector<DeviceArray> Library::run_all(const std::string& name, const Options& options,
                                          const std::vector<Operand>& operands) {
  const Extent& threads = options.threads;
  CallTypes types{.grid_rank = threads[1] * threads[2] > 1 ? 3 : 1,
                  .result = options.result,
                  .precision = options.precision,
                  .reduce = options.reduce};
  Run job{.call = {.output = threads, .extent = threads}, .purpose = Run::Purpose::helper};
  for (const Operand& operand : operands) {
    types.parameters.push_back(operand.type);
    job.call.arguments.push_back(operand.argument);
    job.inputs.push_back(operand.storage);
  }
  job.variant = &routine(name).variant_for(types, &job.call);

  const Reflection& reflection = job.variant->plain.reflection();
  const std::int64_t count = volume(options.reduce ? group_counts(reflection, job.call) : threads);
  std::vector<DeviceArray> outputs;
  outputs.reserve(reflection.outputs.size());
  for (const Output& output : reflection.outputs) {
    job.outputs.push_back(&outputs.emplace_back(output.element, Shape{count}));
  }
  launch(engine_, job.variant->plain, job, job.variant->tuner.operations(job.call));
  return outputs;
}

}  // namespace kernelc::runtime
