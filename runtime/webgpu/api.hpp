// wgpu-native's functions, and owners for its objects.
#pragma once

#include <wgpu.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace kernelc::runtime::webgpu {

// clang-format off
#define KERNELC_WGPU_OBJECTS(X) \
  X(Adapter) X(BindGroup) X(BindGroupLayout) X(Buffer) X(CommandBuffer) X(CommandEncoder) X(ComputePassEncoder) \
  X(ComputePipeline) X(Device) X(PipelineLayout) X(Queue) X(Sampler) X(ShaderModule) X(Texture) X(TextureView)

#define KERNELC_WGPU_FUNCTIONS(X) \
  X(AdapterGetInfo) X(AdapterGetLimits) X(AdapterHasFeature) X(AdapterInfoFreeMembers) X(AdapterRequestDevice) \
  X(BufferGetConstMappedRange) X(BufferGetMappedRange) X(BufferMapAsync) X(BufferUnmap) \
  X(CommandEncoderBeginComputePass) X(CommandEncoderClearBuffer) X(CommandEncoderCopyBufferToBuffer) \
  X(CommandEncoderCopyBufferToTexture) X(CommandEncoderFinish) \
  X(ComputePassEncoderDispatchWorkgroups) X(ComputePassEncoderEnd) X(ComputePassEncoderSetBindGroup) \
  X(ComputePassEncoderSetPipeline) X(CreateInstance) \
  X(DeviceCreateBindGroup) X(DeviceCreateBindGroupLayout) X(DeviceCreateBuffer) X(DeviceCreateCommandEncoder) \
  X(DeviceCreateComputePipeline) X(DeviceCreatePipelineLayout) X(DeviceCreateSampler) X(DeviceCreateShaderModule) \
  X(DeviceCreateTexture) X(DeviceGetQueue) X(DevicePoll) X(GetVersion) X(InstanceEnumerateAdapters) \
  X(QueueOnSubmittedWorkDone) X(QueueSubmitForIndex) X(QueueWriteBuffer) X(TextureCreateView)
// clang-format on

/// Opens the library at the first call, for the life of the process. Throws DeviceError.
void* find_function(const char* name);

// NOLINTBEGIN(bugprone-macro-parentheses)
struct Api {
#define KERNELC_DECLARE(name) \
  decltype(&wgpu##name) name = reinterpret_cast<decltype(&wgpu##name)>(find_function("wgpu" #name));
#define KERNELC_DECLARE_RELEASE(name) KERNELC_DECLARE(name##Release)
  KERNELC_WGPU_FUNCTIONS(KERNELC_DECLARE)
  KERNELC_WGPU_OBJECTS(KERNELC_DECLARE_RELEASE)
#undef KERNELC_DECLARE_RELEASE
#undef KERNELC_DECLARE

  WGPUInstance instance = nullptr;
};

/// Throws DeviceError.
const Api& wgpu();

struct Release {
#define KERNELC_RELEASE(name) \
  void operator()(WGPU##name object) const { wgpu().name##Release(object); }
  KERNELC_WGPU_OBJECTS(KERNELC_RELEASE)
#undef KERNELC_RELEASE
};
// NOLINTEND(bugprone-macro-parentheses)

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }
std::string text_of(WGPUStringView view);

/// For a device's descriptor. Without it, any mistake aborts the process.
WGPUUncapturedErrorCallbackInfo error_callback();

/// Throws for the first error that this thread's calls have caused since it last checked: OutOfMemory, or else
/// DeviceError with wgpu's message. An object whose making failed is invalid, and must go no further.
void check(std::string_view doing);

}  // namespace kernelc::runtime::webgpu
