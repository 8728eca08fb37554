#include "webgpu/webgpu.hpp"

#include <cstring>

#include "webgpu/connection.hpp"
#include "webgpu/pipeline.hpp"
#include "webgpu/staging.hpp"

namespace kernelc::runtime::webgpu {

namespace {

struct StorageBuffer final : Buffer {
  Owned<WGPUBuffer> handle;
};

WGPUBuffer handle_of(Buffer& buffer) { return static_cast<StorageBuffer&>(buffer).handle.get(); }

struct SampledTexture final : Texture {
  Owned<WGPUTexture> handle;
  Owned<WGPUTextureView> view;
};

WGPUTextureFormat format_of(TexelFormat format) {
  if (format == TexelFormat::f32) return WGPUTextureFormat_R32Float;
  return format == TexelFormat::f16 ? WGPUTextureFormat_R16Float : WGPUTextureFormat_R8Unorm;
}

template <class Triple>
Triple triple_of(const Extent& extent) {
  return {static_cast<std::uint32_t>(extent[0]), static_cast<std::uint32_t>(extent[1]),
          static_cast<std::uint32_t>(extent[2])};
}

class WebGpuDriver final : public Driver {
 public:
  explicit WebGpuDriver(std::optional<int> number) : connection_(number) {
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
    auto buffer = std::make_unique<StorageBuffer>();
    buffer->handle =
        connection_.make_buffer(bytes, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
    return buffer;
  }

  void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) override {
    staging_.write(handle_of(to), offset, bytes, fill);
  }

  std::unique_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) override {
    return staging_.read(handle_of(from), offset, bytes);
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

  std::unique_ptr<Texture> make_texture(TexelFormat format, const Extent& size, bool is_3d) override {
    const WGPUTextureDescriptor descriptor{.usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
                                           .dimension = is_3d ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
                                           .size = triple_of<WGPUExtent3D>(size),
                                           .format = format_of(format),
                                           .mipLevelCount = 1,
                                           .sampleCount = 1};
    auto texture = std::make_unique<SampledTexture>();
    texture->handle.reset(wgpu().DeviceCreateTexture(connection_.device(), &descriptor));
    check("making a texture");
    texture->view.reset(wgpu().TextureCreateView(texture->handle.get(), nullptr));
    check("making a texture");
    return texture;
  }

  void write_texture(Texture& texture, const Subgrid& box, Buffer& texels, std::size_t row_bytes) override {
    const auto size = triple_of<WGPUExtent3D>(box.count);
    const WGPUTexelCopyBufferInfo from{
        .layout = {.bytesPerRow = static_cast<std::uint32_t>(row_bytes), .rowsPerImage = size.height},
        .buffer = handle_of(texels)};
    const WGPUTexelCopyTextureInfo to{.texture = static_cast<SampledTexture&>(texture).handle.get(),
                                      .origin = triple_of<WGPUOrigin3D>(box.first),
                                      .aspect = WGPUTextureAspect_All};
    wgpu().CommandEncoderCopyBufferToTexture(connection_.encoder(), &from, &to, &size);
    connection_.count_command();
  }

  std::unique_ptr<Executable> compile(const ShaderSource& source) override {
    return std::make_unique<Pipeline>(connection_.device(), source);
  }

  Groups begin(const Dispatch& dispatch) override { return workgroups_of(dispatch); }

  void run(const Dispatch& dispatch, const Subgrid& piece) override {
    const auto& pipeline = static_cast<Pipeline&>(*dispatch.program);
    const std::vector<WGPUBindGroupEntry> entries = entries_for(dispatch);
    const WGPUBindGroupDescriptor descriptor{
        .layout = pipeline.layout(), .entryCount = entries.size(), .entries = entries.data()};
    const Owned<WGPUBindGroup> group(wgpu().DeviceCreateBindGroup(connection_.device(), &descriptor));
    check("binding a kernel's arrays");

    WGPUComputePassEncoder pass = connection_.pass();
    wgpu().ComputePassEncoderSetPipeline(pass, pipeline.get());
    wgpu().ComputePassEncoderSetBindGroup(pass, 0, group.get(), 0, nullptr);
    wgpu().ComputePassEncoderDispatchWorkgroups(pass, piece.count[0], piece.count[1], piece.count[2]);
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
    if (dispatch.reflection->uniform_bytes > 0) entries.push_back(uniform_entry(dispatch));
    return entries;
  }

  WGPUBindGroupEntry uniform_entry(const Dispatch& dispatch) {
    const Reflection& reflection = *dispatch.reflection;
    const auto block = connection_.allocate_uniforms(reflection.uniform_bytes);
    for (std::size_t i = 0; i < reflection.uniforms.size(); ++i) {
      const Uniform& uniform = reflection.uniforms[i];
      const std::size_t words = uniform.type == Uniform::Type::two_words ? 2 : 1;
      std::memcpy(&block.bytes[uniform.offset], &dispatch.uniforms[i], words * word_bytes);
    }
    return {.binding = static_cast<std::uint32_t>(reflection.bindings.size()),
            .buffer = block.buffer,
            .offset = block.offset,
            .size = block.bytes.size()};
  }

  Connection connection_;
  Staging staging_{connection_};
  Owned<WGPUSampler> sampler_;
};

}  // namespace

int count_adapters() { return static_cast<int>(adapters().size()); }

std::unique_ptr<Driver> open(const DeviceOptions& options) { return std::make_unique<WebGpuDriver>(options.device); }

}  // namespace kernelc::runtime::webgpu
