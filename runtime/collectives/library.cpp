#include "collectives/library.hpp"

namespace kernelc::runtime {

namespace {

KernelShaders& library_kernel(Engine& engine, const std::string& name, Element result, Precision precision) {
  // It is never destroyed, since a device's thread may outlive this file's statics.
  static const Script& script = *new Script({{
      "<kernelc>.js",
#include "library.js.inc"
  }});
  std::shared_ptr<KernelShaders>& kernel = engine.library[{name, result, precision}];
  if (!kernel) {
    KernelShaders::Settings settings{.signature = {.result = result, .precision = precision, .bounds = Bounds::zero},
                                     .target = engine.capabilities.target};
    settings.target.rgba8 = false;
    kernel = std::make_shared<KernelShaders>(script, script.find(name), std::move(settings));
  }
  return *kernel;
}

}  // namespace

DeviceArray run_library(Engine& engine, const std::string& name, const LibraryOptions& options,
                        const std::vector<Operand>& operands) {
  const Extent threads{options.threads, options.rows, options.planes};
  CallTypes types{.grid_rank = options.rows * options.planes > 1 ? 3 : 1, .reduce = options.reduce};
  Run run{.call = {.output = threads, .extent = threads}, .purpose = Run::Purpose::helper};
  for (const Operand& operand : operands) {
    types.parameters.push_back(operand.type);
    run.call.arguments.push_back(operand.argument);
    run.inputs.push_back(operand.array);
  }
  run.variant = &library_kernel(engine, name, options.result, options.precision).variant_for(types, &run.call);
  std::vector<DeviceArray> outputs = new_outputs(run);
  Compiled& shader = run.variant->plain;
  launch(engine, shader, run, static_cast<double>(volume(threads)) * shader.shader().work_per_cell);
  return std::move(outputs.back());
}

}  // namespace kernelc::runtime
