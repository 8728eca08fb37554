// A WGSL shader as a compute pipeline, whose layout comes from the reflection.
#pragma once

#include <future>

#include "driver/driver.hpp"
#include "webgpu/api.hpp"

namespace kernelc::runtime::webgpu {

/// It compiles on a thread of its own.
class Pipeline final : public Executable {
 public:
  Pipeline(WGPUDevice device, const ShaderSource& source);

  bool ready() override;
  void finish() override;

  [[nodiscard]] WGPUBindGroupLayout layout() const { return objects_.layout.get(); }
  [[nodiscard]] WGPUComputePipeline get() const { return objects_.pipeline.get(); }

 private:
  struct Objects {
    Owned<WGPUBindGroupLayout> layout;
    Owned<WGPUComputePipeline> pipeline;
  };

  static Objects build(WGPUDevice device, const std::string& text,
                       const std::vector<WGPUBindGroupLayoutEntry>& entries);

  std::future<Objects> building_;
  Objects objects_;
};

}  // namespace kernelc::runtime::webgpu
