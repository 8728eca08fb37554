// A WGSL shader as a compute pipeline, whose layout comes from the reflection. It compiles on a thread of its own.
#pragma once

#include <future>

#include "driver/driver.hpp"
#include "webgpu/api.hpp"

namespace kernelc::runtime::webgpu {

class ComputePipeline final : public Executable {
 public:
  ComputePipeline(WGPUDevice device, const ShaderSource& source)
      : building_(std::async(std::launch::async, &ComputePipeline::build, this, device, source.text,
                             entries_for(source.reflection))) {}

  bool ready() override { return building_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

  void finish() override {
    try {
      building_.get();
    } catch (const DeviceError& error) {
      throw ShaderRejected(error.what());
    }
  }

  [[nodiscard]] WGPUBindGroupLayout layout() const { return layout_.get(); }
  [[nodiscard]] WGPUComputePipeline get() const { return pipeline_.get(); }

 private:
  static WGPUBindGroupLayoutEntry entry_for(const Binding& binding, const Reflection& reflection) {
    if (binding.kind == Binding::Kind::sampler) return {.sampler = {.type = WGPUSamplerBindingType_Filtering}};
    if (binding.kind == Binding::Kind::sampled) {
      const bool is_3d = reflection.inputs[binding.index].type.rank == 3;
      return {.texture = {.sampleType = WGPUTextureSampleType_Float,
                          .viewDimension = is_3d ? WGPUTextureViewDimension_3D : WGPUTextureViewDimension_2D}};
    }
    if (is_written(binding, reflection)) return {.buffer = {.type = WGPUBufferBindingType_Storage}};
    return {.buffer = {.type = WGPUBufferBindingType_ReadOnlyStorage}};
  }

  static std::vector<WGPUBindGroupLayoutEntry> entries_for(const Reflection& reflection) {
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

  void build(WGPUDevice device, const std::string& text, const std::vector<WGPUBindGroupLayoutEntry>& entries) {
    const WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = view_of(text)};
    const WGPUShaderModuleDescriptor module_descriptor{.nextInChain = &wgsl.chain};
    const Owned<WGPUShaderModule> module(wgpu().DeviceCreateShaderModule(device, &module_descriptor));
    check("reading the shader");

    const WGPUBindGroupLayoutDescriptor group_descriptor{.entryCount = entries.size(), .entries = entries.data()};
    layout_.reset(wgpu().DeviceCreateBindGroupLayout(device, &group_descriptor));
    check("laying out its bindings");
    WGPUBindGroupLayout groups = layout_.get();
    const WGPUPipelineLayoutDescriptor layout_descriptor{.bindGroupLayoutCount = 1, .bindGroupLayouts = &groups};
    const Owned<WGPUPipelineLayout> layout(wgpu().DeviceCreatePipelineLayout(device, &layout_descriptor));
    check("laying out its bindings");

    const WGPUComputePipelineDescriptor descriptor{.layout = layout.get(),
                                                   .compute = {.module = module.get(), .entryPoint = view_of("main")}};
    pipeline_.reset(wgpu().DeviceCreateComputePipeline(device, &descriptor));
    check("compiling the shader");
  }

  Owned<WGPUBindGroupLayout> layout_;
  Owned<WGPUComputePipeline> pipeline_;
  std::future<void> building_;  ///< Last, since its destructor waits for the thread that sets the others.
};

}  // namespace kernelc::runtime::webgpu
