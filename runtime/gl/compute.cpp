// The compute back end: arrays are storage buffers.
#include <algorithm>
#include <optional>

#include "gl/completion_flag.hpp"
#include "gl/gl_driver.hpp"

namespace kernelc::runtime::gl {

namespace {

constexpr std::size_t large_page = 2 << 20;
/// Past this, NVIDIA's time to commit a sparse buffer grows with the square of its size: 3 s for 1 GiB, and 6 s
/// for 1.5. The driver resets a context that has a few of those queued.
constexpr std::size_t max_sparse_bytes = 512 << 20;
constexpr std::int64_t texel_bytes = 16;

struct StorageBuffer final : Buffer {
  StorageBuffer(std::size_t size, const GladGLContext& gl) : Buffer(size), name(gl.GenBuffers, gl.DeleteBuffers) {}

  const Object name;
  std::optional<Object> texture;  ///< Shows the same memory as texels. It is made when it is first bound.
  // GL orders everything but a shader's own accesses. These are the numbers of the last runs that made any.
  std::uint64_t written_by = 0;
  std::uint64_t used_by = 0;
};

StorageBuffer& storage(Buffer& buffer) { return static_cast<StorageBuffer&>(buffer); }

class ComputeDriver final : public GlDriver {
 public:
  explicit ComputeDriver(std::unique_ptr<Context> context) : GlDriver(std::move(context)) {
    if (CompletionFlag::works_on(*context_)) flag_.emplace(gl_);
  }

  [[nodiscard]] Capabilities capabilities() const override {
    Capabilities result = common_capabilities();
    Target& target = result.target;
    gl_.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &result.info.limits.array_bytes);
    target.limits.max_invocations = context_->integer(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    target.limits.shared_bytes = context_->integer(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    target.limits.max_bindings = std::min(context_->integer(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                                          context_->integer(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS));
    target.features.subgroup_size = subgroup_size();
    target.features.float_atomics = gl_.NV_shader_atomic_float != 0;
    target.features.double_atomics = gl_.NV_shader_atomic_float64 != 0;
    target.features.buffer_textures =
        context_->integer(GL_MAX_TEXTURE_BUFFER_SIZE) >= result.info.limits.array_bytes / texel_bytes;
    for (GLuint axis = 0; axis < 3; ++axis) {
      GLint groups = 0;
      gl_.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &groups);
      result.max_groups.at(axis) = groups;
    }
    return result;
  }

  std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
    auto buffer = std::make_unique<StorageBuffer>(bytes, gl_);
    gl_.BindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    context_->allocate(bytes, [&] {
      if (bytes >= large_page && bytes <= max_sparse_bytes && gl_.ARB_sparse_buffer != 0) {
        // On NVIDIA, many pairs of plain buffers take up to 1.7 times as long to stream through together, and sparse
        // ones never do. The price is 0.5 ms for each MiB committed, however that is done, so the pool matters.
        // A size that is not whole large pages is slower.
        const auto size = static_cast<GLsizeiptr>(round_up(bytes, large_page));
        gl_.BufferStorage(GL_COPY_WRITE_BUFFER, size, nullptr, GL_SPARSE_STORAGE_BIT_ARB);
        gl_.BufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, 0, size, GL_TRUE);
      } else if (gl_.BufferStorage != nullptr) {
        // Storage that the host cannot touch is never moved out of the GPU's own memory.
        gl_.BufferStorage(GL_COPY_WRITE_BUFFER, bytes, nullptr, 0);
      } else {
        gl_.BufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STATIC_COPY);
      }
      // A driver may put the allocation off until the first use, when its failure could not be placed.
      gl_.ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, 0, word_bytes, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
    });
    // Committing a large sparse buffer is slow. With several queued, the driver may take the GPU for hung and reset it.
    if (bytes >= max_sparse_bytes / 8) gl_.Finish();
    return buffer;
  }

  void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) override {
    send(GL_COPY_READ_BUFFER, bytes, fill, [&] {
      bind_to_write(to);
      gl_.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, offset, bytes);
    });
  }

  std::shared_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) override {
    return receive(GL_COPY_WRITE_BUFFER, bytes, [&] {
      bind_to_read(GL_COPY_READ_BUFFER, from);
      gl_.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset, 0, bytes);
    });
  }

  void copy(Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset, std::size_t bytes) override {
    bind_to_read(GL_COPY_READ_BUFFER, from);
    bind_to_write(to);
    gl_.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from_offset, to_offset, bytes);
  }

  void zero(Buffer& buffer) override {
    bind_to_write(buffer);
    gl_.ClearBufferData(GL_COPY_WRITE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  }

  void write_texture(Texture& texture, const Subgrid& part, Buffer& texels, std::size_t row_bytes) override {
    bind_to_read(GL_PIXEL_UNPACK_BUFFER, texels);
    static_cast<GlTexture&>(texture).store(part, nullptr, row_bytes);
    gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  }

  Groups begin(const Dispatch& dispatch) override {
    const auto written = [&](std::size_t i) {
      return is_written(dispatch.reflection->bindings[i], *dispatch.reflection);
    };
    for (std::size_t i = 0; i < dispatch.bindings.size(); ++i) {
      if (dispatch.bindings[i].buffer == nullptr) continue;
      const StorageBuffer& buffer = storage(*dispatch.bindings[i].buffer);
      if ((written(i) ? buffer.used_by : buffer.written_by) <= visible_to_shaders_) continue;
      gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | (binds_texels_ ? GL_TEXTURE_FETCH_BARRIER_BIT : 0));
      visible_to_shaders_ = runs_;
    }
    ++runs_;
    GLuint unit = 0;
    for (GLuint index = 0; index < dispatch.bindings.size(); ++index) {
      const Dispatch::Resource& resource = dispatch.bindings[index];
      if (resource.texture != nullptr) {
        static_cast<GlTexture&>(*resource.texture).bind(unit++);
      } else if (dispatch.reflection->bindings[index].kind == Binding::Kind::texels) {
        bind_texels(*resource.buffer, unit++);
      } else if (resource.buffer != nullptr) {
        gl_.BindBufferBase(GL_SHADER_STORAGE_BUFFER, index, use(*resource.buffer, written(index)));
      } else {  // Each run has its own slot of the status page, so runs never conflict there.
        gl_.BindBufferRange(GL_SHADER_STORAGE_BUFFER, index, use(*dispatch.status, true), dispatch.status_offset,
                            api_alignment);
      }
    }
    return workgroups_of(dispatch);
  }

  void run(const Dispatch& dispatch, const Subgrid& groups) override {
    static_cast<GlProgram&>(*dispatch.executable).use(dispatch.uniforms);
    gl_.DispatchCompute(groups.count[0], groups.count[1], groups.count[2]);
  }

  void wait() override {
    // The flag is known to come after runs, but a transfer may be on another of the GPU's engines.
    const bool has_only_runs = std::exchange(awaited_, runs_) != runs_ && !has_transferred_;
    has_transferred_ = false;
    if (!flag_ || !has_only_runs) return finish();
    gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    visible_to_shaders_ = runs_;
    if (!flag_->arrives_within(spin_limit_)) return finish();
    context_->check();
  }

 private:
  [[nodiscard]] int subgroup_size() const {
    if (gl_.KHR_shader_subgroup == 0) return 0;
    const bool in_compute = (context_->integer(GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) != 0;
    const bool shuffles =
        (context_->integer(GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR) != 0;
    return in_compute && shuffles ? context_->integer(GL_SUBGROUP_SIZE_KHR) : 0;
  }

  GLuint use(Buffer& buffer, bool written) const {
    storage(buffer).used_by = runs_;
    if (written) storage(buffer).written_by = runs_;
    return storage(buffer).name;
  }

  void bind_texels(Buffer& buffer, GLuint unit) {
    // A GPU is never asked for texels, so it is spared their barrier.
    if (!std::exchange(binds_texels_, true)) gl_.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    std::optional<Object>& texture = storage(buffer).texture;
    const bool is_new = !texture;
    if (is_new) texture.emplace(gl_.GenTextures, gl_.DeleteTextures);
    gl_.ActiveTexture(GL_TEXTURE0 + unit);
    gl_.BindTexture(GL_TEXTURE_BUFFER, *texture);
    const GLuint name = use(buffer, false);
    if (is_new) gl_.TexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32UI, name);
  }

  void order_transfers_after(std::uint64_t run) {
    has_transferred_ = true;
    if (run <= visible_to_transfers_) return;
    gl_.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT);
    visible_to_transfers_ = runs_;
  }

  void bind_to_read(GLenum target, Buffer& buffer) {
    order_transfers_after(storage(buffer).written_by);
    gl_.BindBuffer(target, storage(buffer).name);
  }

  void bind_to_write(Buffer& buffer) {
    order_transfers_after(storage(buffer).used_by);
    gl_.BindBuffer(GL_COPY_WRITE_BUFFER, storage(buffer).name);
  }

  std::uint64_t runs_ = 0;
  std::uint64_t visible_to_shaders_ = 0;  ///< The last run before each kind of barrier.
  std::uint64_t visible_to_transfers_ = 0;
  std::uint64_t awaited_ = 0;     ///< The last run before a wait().
  bool has_transferred_ = false;  ///< Since then.
  std::optional<CompletionFlag> flag_;
  const Clock::duration spin_limit_ = spin_limit(common_capabilities().info);
  bool binds_texels_ = false;
};

}  // namespace

std::unique_ptr<Driver> make_compute_driver(std::unique_ptr<Context> context) {
  return std::make_unique<ComputeDriver>(std::move(context));
}

}  // namespace kernelc::runtime::gl
