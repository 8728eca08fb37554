#include "webgpu/pipeline.hpp"

namespace kernelc::runtime::webgpu {

namespace {

WGPUBindGroupLayoutEntry entry_for(const Binding& binding, const Reflection& reflection) {
  switch (binding.kind) {
    case Binding::Kind::sampled: {
      const bool is_3d = reflection.inputs[binding.index].type.rank == 3;
      return {.texture = {.sampleType = WGPUTextureSampleType_Float,
                          .viewDimension = is_3d ? WGPUTextureViewDimension_3D : WGPUTextureViewDimension_2D}};
    }
    case Binding::Kind::sampler: return {.sampler = {.type = WGPUSamplerBindingType_Filtering}};
    case Binding::Kind::input:
      if (reflection.inputs[binding.index].changed) break;
      [[fallthrough]];
    case Binding::Kind::pool: return {.buffer = {.type = WGPUBufferBindingType_ReadOnlyStorage}};
    case Binding::Kind::output:
    case Binding::Kind::scratch:
    case Binding::Kind::status: break;
  }
  return {.buffer = {.type = WGPUBufferBindingType_Storage}};
}

std::vector<WGPUBindGroupLayoutEntry> entries_for(const Reflection& reflection) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  for (const Binding& binding : reflection.bindings) entries.push_back(entry_for(binding, reflection));
  if (reflection.uniform_bytes > 0) {
    // With the size stated, a wrong one fails here and not in a batch of commands.
    entries.push_back({.buffer = {.type = WGPUBufferBindingType_Uniform,
                                  .minBindingSize = static_cast<std::uint64_t>(reflection.uniform_bytes)}});
  }
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    entries[i].binding = i;
    entries[i].visibility = WGPUShaderStage_Compute;
  }
  return entries;
}

}  // namespace

Pipeline::Pipeline(WGPUDevice device, const ShaderSource& source)
    : building_(std::async(std::launch::async, build, device, source.text, entries_for(source.reflection))) {}

Pipeline::Objects Pipeline::build(WGPUDevice device, const std::string& text,
                                  const std::vector<WGPUBindGroupLayoutEntry>& entries) {
  const WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = view_of(text)};
  const WGPUShaderModuleDescriptor module_descriptor{.nextInChain = &wgsl.chain};
  const Owned<WGPUShaderModule> module(wgpu().DeviceCreateShaderModule(device, &module_descriptor));
  check("reading the shader");

  const WGPUBindGroupLayoutDescriptor group_descriptor{.entryCount = entries.size(), .entries = entries.data()};
  Owned<WGPUBindGroupLayout> group(wgpu().DeviceCreateBindGroupLayout(device, &group_descriptor));
  check("laying out its bindings");
  WGPUBindGroupLayout groups = group.get();
  const WGPUPipelineLayoutDescriptor layout_descriptor{.bindGroupLayoutCount = 1, .bindGroupLayouts = &groups};
  const Owned<WGPUPipelineLayout> layout(wgpu().DeviceCreatePipelineLayout(device, &layout_descriptor));
  check("laying out its bindings");

  const WGPUComputePipelineDescriptor descriptor{.layout = layout.get(),
                                                 .compute = {.module = module.get(), .entryPoint = view_of("main")}};
  Owned<WGPUComputePipeline> pipeline(wgpu().DeviceCreateComputePipeline(device, &descriptor));
  check("compiling the shader");
  return {std::move(group), std::move(pipeline)};
}

bool Pipeline::ready() { return building_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

void Pipeline::finish() {
  try {
    objects_ = building_.get();
  } catch (const DeviceError& error) {
    throw ShaderRejected(error.what());
  }
}

}  // namespace kernelc::runtime::webgpu
