// The webgpu back end, on wgpu-native, which is opened at run time.
#include "webgpu/pipeline.hpp"
#include "webgpu/staging.hpp"

namespace kernelc::runtime {

namespace webgpu {
namespace {

struct StorageBuffer final : Buffer {
  using Buffer::Buffer;
  Owned<WGPUBuffer> handle;
};

WGPUBuffer handle_of(Buffer& buffer) { return static_cast<StorageBuffer&>(buffer).handle.get(); }

struct SampledTexture final : Texture {
  Owned<WGPUTexture> handle;
  Owned<WGPUTextureView> view;
};

WGPUTextureFormat format_of(Element texel) {
  if (texel == Element::f32) return WGPUTextureFormat_R32Float;
  return texel == Element::f16 ? WGPUTextureFormat_R16Float : WGPUTextureFormat_R8Unorm;
}

template <class Triple>
Triple triple_of(const Extent& extent) {
  return {static_cast<std::uint32_t>(extent[0]), static_cast<std::uint32_t>(extent[1]),
          static_cast<std::uint32_t>(extent[2])};
}

class WebGpuDriver final : public Driver {
 public:
  WebGpuDriver(int number, WGPUAdapter adapter) : connection_(number, adapter) {
    const WGPUSamplerDescriptor descriptor{.addressModeU = WGPUAddressMode_ClampToEdge,
                                           .addressModeV = WGPUAddressMode_ClampToEdge,
                                           .addressModeW = WGPUAddressMode_ClampToEdge,
                                           .magFilter = WGPUFilterMode_Linear,
                                           .minFilter = WGPUFilterMode_Linear,
                                           .mipmapFilter = WGPUMipmapFilterMode_Nearest,
                                           .maxAnisotropy = 1};
    sampler_.reset(wgpu().DeviceCreateSampler(connection_.device(), &descriptor));
    check("making a sampler");
  }

  [[nodiscard]] Capabilities capabilities() const override { return connection_.capabilities(); }

  std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
    auto buffer = std::make_unique<StorageBuffer>(bytes);
    buffer->handle =
        connection_.make_buffer(bytes, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
    return buffer;
  }

  void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) override {
    // Mapping a buffer again ends the batch, so a small write has a buffer of its own.
    const bool is_small = bytes < std::size_t{1} << 20;
    const auto staging = is_small ? std::make_shared<MappableBuffer>(bytes, connection_, WGPUMapMode_Write)
                                  : outgoing_.acquire(bytes, connection_, WGPUMapMode_Write);
    fill(staging->wait());
    WGPUCommandEncoder encoder = connection_.encoder();
    wgpu().CommandEncoderCopyBufferToBuffer(encoder, staging->unmap(), 0, handle_of(to), offset, bytes);
    if (is_small) return connection_.count_command(bytes);
    staging->map();
  }

  std::shared_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) override {
    auto staging = incoming_.acquire(bytes, connection_, WGPUMapMode_Read);
    WGPUBuffer to = staging->unmap();
    wgpu().CommandEncoderCopyBufferToBuffer(connection_.encoder(), handle_of(from), offset, to, 0, bytes);
    staging->map();
    return staging;
  }

  void copy(Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset, std::size_t bytes) override {
    wgpu().CommandEncoderCopyBufferToBuffer(connection_.encoder(), handle_of(from), from_offset, handle_of(to),
                                            to_offset, bytes);
    connection_.count_command();
  }

  void zero(Buffer& buffer) override {
    wgpu().CommandEncoderClearBuffer(connection_.encoder(), handle_of(buffer), 0, buffer.bytes);
    connection_.count_command();
  }

  std::unique_ptr<Texture> make_texture(Element texel, const Extent& size, bool is_3d) override {
    const WGPUTextureDescriptor descriptor{.usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
                                           .dimension = is_3d ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
                                           .size = triple_of<WGPUExtent3D>(size),
                                           .format = format_of(texel),
                                           .mipLevelCount = 1,
                                           .sampleCount = 1};
    auto texture = std::make_unique<SampledTexture>();
    texture->handle.reset(wgpu().DeviceCreateTexture(connection_.device(), &descriptor));
    check("making a texture");
    texture->view.reset(wgpu().TextureCreateView(texture->handle.get(), nullptr));
    check("making a texture");
    return texture;
  }

  void write_texture(Texture& texture, const Subgrid& part, Buffer& texels, std::size_t row_bytes) override {
    const auto size = triple_of<WGPUExtent3D>(part.count);
    const WGPUTexelCopyBufferInfo from{
        .layout = {.bytesPerRow = static_cast<std::uint32_t>(row_bytes), .rowsPerImage = size.height},
        .buffer = handle_of(texels)};
    const WGPUTexelCopyTextureInfo to{.texture = static_cast<SampledTexture&>(texture).handle.get(),
                                      .origin = triple_of<WGPUOrigin3D>(part.first),
                                      .aspect = WGPUTextureAspect_All};
    wgpu().CommandEncoderCopyBufferToTexture(connection_.encoder(), &from, &to, &size);
    connection_.count_command();
  }

  std::unique_ptr<Executable> compile(const ShaderSource& source) override {
    return std::make_unique<ComputePipeline>(connection_.device(), source);
  }

  void run(const Dispatch& dispatch, const Subgrid& groups) override {
    const auto& pipeline = static_cast<ComputePipeline&>(*dispatch.executable);
    const std::vector<WGPUBindGroupEntry> entries = entries_for(dispatch);
    const WGPUBindGroupDescriptor descriptor{
        .layout = pipeline.layout(), .entryCount = entries.size(), .entries = entries.data()};
    const Owned<WGPUBindGroup> group(wgpu().DeviceCreateBindGroup(connection_.device(), &descriptor));
    check("binding a kernel's arrays");

    WGPUComputePassEncoder pass = connection_.pass();
    wgpu().ComputePassEncoderSetPipeline(pass, pipeline.get());
    wgpu().ComputePassEncoderSetBindGroup(pass, 0, group.get(), 0, nullptr);
    wgpu().ComputePassEncoderDispatchWorkgroups(pass, groups.count[0], groups.count[1], groups.count[2]);
    connection_.count_command();
  }

  void flush() override { connection_.submit(); }

  void finish() override {
    connection_.submit();
    connection_.wait();
  }

 private:
  std::vector<WGPUBindGroupEntry> entries_for(const Dispatch& dispatch) {
    std::vector<WGPUBindGroupEntry> entries;
    for (std::uint32_t i = 0; i < dispatch.bindings.size(); ++i) {
      const Dispatch::Resource& resource = dispatch.bindings[i];
      if (resource.buffer != nullptr) {
        entries.push_back({.binding = i, .buffer = handle_of(*resource.buffer), .size = resource.buffer->bytes});
      } else if (resource.texture != nullptr) {
        entries.push_back({.binding = i, .textureView = static_cast<SampledTexture&>(*resource.texture).view.get()});
      } else if (dispatch.reflection->bindings[i].kind == Binding::Kind::sampler) {
        entries.push_back({.binding = i, .sampler = sampler_.get()});
      } else {
        entries.push_back({.binding = i,
                           .buffer = handle_of(*dispatch.status),
                           .offset = dispatch.status_offset,
                           .size = api_alignment});
      }
    }
    if (dispatch.reflection->uniform_bytes > 0) entries.push_back(connection_.bind_uniforms(dispatch));
    return entries;
  }

  Connection connection_;
  StagingPool<MappableBuffer> outgoing_;
  StagingPool<MappableBuffer> incoming_;
  Owned<WGPUSampler> sampler_;
};

}  // namespace
}  // namespace webgpu

std::vector<Adapter> webgpu_adapters() {
  const webgpu::Api& api = webgpu::wgpu();
  const WGPUInstanceEnumerateAdapterOptions options{.backends = WGPUInstanceBackend_Primary};
  std::vector<WGPUAdapter> found(api.InstanceEnumerateAdapters(api.instance, &options, nullptr));
  if (found.empty()) {
    throw DeviceError(
        "WebGPU finds no adapter; install your GPU's Vulkan driver, or Mesa's software one (on Debian and Ubuntu: "
        "apt install libvulkan1 mesa-vulkan-drivers)");
  }
  api.InstanceEnumerateAdapters(api.instance, &options, found.data());
  std::vector<Adapter> adapters;
  for (int number = 0; number < std::ssize(found); ++number) {
    const std::shared_ptr<WGPUAdapterImpl> adapter(found[number], webgpu::Release());
    const auto open = [=](const DeviceOptions&) {
      return std::make_unique<webgpu::WebGpuDriver>(number, adapter.get());
    };
    adapters.push_back({webgpu::describe(adapter.get()).software, open});
  }
  return adapters;
}

}  // namespace kernelc::runtime
