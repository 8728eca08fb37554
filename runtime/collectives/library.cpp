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

Run helper_run(const Extent& threads, const std::vector<Operand>& operands) {
  Run run{.call = {.output = threads, .extent = threads}, .purpose = Run::Purpose::helper};
  for (const Operand& operand : operands) {
    run.call.arguments.push_back(operand.argument);
    run.inputs.push_back(operand.array);
  }
  return run;
}

}  // namespace

DeviceArray run_library(Engine& engine, const std::string& name, const LibraryOptions& options,
                        const std::vector<Operand>& operands) {
  const Extent threads{options.threads, options.rows, options.planes};
  CallTypes types{.grid_rank = options.rows * options.planes > 1 ? 3 : 1};
  for (const Operand& operand : operands) types.parameters.push_back(operand.type);
  Run run = helper_run(threads, operands);
  run.variant = &library_kernel(engine, name, options.result, options.precision).variant_for(types, &run.call);
  std::vector<DeviceArray> outputs = new_outputs(run);
  Compiled& shader = run.variant->plain;
  if (options.caller != nullptr && !shader.reflection().faults.empty()) {
    std::vector<FaultSite> sites = shader.reflection().faults;
    for (FaultSite& site : sites) site.location = *options.caller;
    run.fault_sites = std::make_shared<const std::vector<FaultSite>>(std::move(sites));
  }
  launch(engine, shader, run, static_cast<double>(volume(threads)) * shader.shader().work_per_cell);
  return std::move(outputs.back());
}

std::vector<DeviceArray> run_blocks(Engine& engine, const BlockShader& shader, std::int64_t blocks, std::int64_t count,
                                    const std::vector<Operand>& operands) {
  std::shared_ptr<Compiled>& compiled = engine.block_shaders[shader];
  if (!compiled) compiled = std::make_shared<Compiled>(Plan::Step{compile(shader, engine.capabilities.target)});
  Run run = helper_run({blocks, 1, 1}, operands);
  std::vector<DeviceArray> outputs;
  for (const Output& output : compiled->reflection().outputs) outputs.emplace_back(output.element, Shape{count});
  for (DeviceArray& output : outputs) run.outputs.push_back(&output);
  constexpr double work_per_element = 10;
  launch(engine, *compiled, run, static_cast<double>(blocks) * shader.block * work_per_element);
  return outputs;
}

}  // namespace kernelc::runtime
