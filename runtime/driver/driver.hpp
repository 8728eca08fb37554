// What the runtime needs of a graphics API. Each back end is one Driver, on its device's thread. Commands run in the
// order in which they are given. Offsets and sizes are in bytes, and multiples of four.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/clock.hpp"
#include "kernelc/device.hpp"
#include "kernelc/errors.hpp"
#include "kernelc/reflection.hpp"
#include "kernelc/target.hpp"

namespace kernelc::runtime {

inline constexpr std::size_t word_bytes = 4;
/// WebGPU's alignment for a binding's offset and for the rows of a texture upload. It satisfies GL too.
inline constexpr std::size_t api_alignment = 256;
static_assert(status_words * word_bytes <= api_alignment);
inline constexpr std::size_t max_staging_bytes = std::size_t{8} << 20;

constexpr std::int64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

/// The base of everything that owns an object of the API.
struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
  virtual ~NonCopyable() = default;
};

struct Buffer : NonCopyable {
  explicit Buffer(std::size_t size) : bytes(size) {}

  const std::size_t bytes;
};

/// One channel of f32, f16 or unorm8, filtered linearly and clamped at the edges.
struct Texture : NonCopyable {};

/// what() is the driver's log.
class ShaderRejected : public Error {
 public:
  using Error::Error;
};

/// A shader that the driver may still be compiling.
struct Executable : NonCopyable {
  /// Whether finish() would return at once.
  virtual bool ready() = 0;
  /// Throws ShaderRejected.
  virtual void finish() = 0;
  /// After finish(): what to keep on disk. Empty if the driver gives nothing, or if the shader came from there.
  virtual std::string binary() { return {}; }

  bool from_binary = false;
};

/// Bytes on their way to the host.
struct Readback : NonCopyable {
  virtual bool ready() = 0;
  /// The bytes live as long as this object.
  virtual std::span<std::byte> wait() = 0;
};

struct ShaderSource {
  const std::string& text;
  const Reflection& reflection;  ///< It outlives the executable.
  bool rgba8 = false;
  std::string binary;  ///< What an earlier Executable::binary() gave, or nothing.
};

/// One run of an executable.
struct Dispatch {
  struct Resource {
    Buffer* buffer = nullptr;
    Texture* texture = nullptr;
  };

  Executable* executable = nullptr;
  const Reflection* reflection = nullptr;
  const Call* call = nullptr;
  std::vector<Resource> bindings;       ///< One for each of the reflection's. The status binding's is empty.
  std::vector<Buffer*> outputs;         ///< One for each of the reflection's.
  std::vector<std::uint64_t> uniforms;  ///< The bits of each of the reflection's.
  Buffer* status = nullptr;
  std::size_t status_offset = 0;
};

/// A rectangular part of a grid of workgroups, or of texels.
struct Subgrid {
  Extent first{0, 0, 0};
  Extent count{1, 1, 1};
};

/// How a run divides into workgroups.
struct Groups {
  Extent count{1, 1, 1};
  std::int64_t invocations = 1;  ///< In each group.
};

/// A compute shader's workgroups.
inline Groups workgroups_of(const Dispatch& dispatch) {
  const auto& size = dispatch.reflection->workgroup;
  return {group_counts(*dispatch.reflection, *dispatch.call), std::int64_t{size[0]} * size[1] * size[2]};
}

struct Capabilities {
  DeviceInfo info;  ///< A driver leaves out the limits that the target has too.
  Target target;    ///< The probe fills in the quirks.
  Extent max_groups{65535, 65535, 65535};
  std::size_t transfer_bytes = max_staging_bytes;  ///< The most that one write() or read() takes.
  bool needs_probe = true;                         ///< Otherwise `target` has all the quirks already.
  /// Timing a shader means waiting for it, which a page must not do. The cost model's estimates then stand.
  bool can_time = true;
};

class Driver : public NonCopyable {
 public:
  using Filler = std::function<void(std::span<std::byte>)>;

  [[nodiscard]] virtual Capabilities capabilities() const = 0;

  /// Throws OutOfMemory.
  virtual std::unique_ptr<Buffer> make_buffer(std::size_t bytes) = 0;
  /// Calls `fill` once, with `bytes` of staging memory.
  virtual void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) = 0;
  virtual std::shared_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) = 0;
  /// The buffers differ.
  virtual void copy(Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset, std::size_t bytes) = 0;
  virtual void zero(Buffer& buffer) = 0;

  virtual std::unique_ptr<Texture> make_texture(Element texel, const Extent& size, bool is_3d) = 0;
  /// `texels` holds the part's rows, `row_bytes` apart: a multiple of api_alignment.
  virtual void write_texture(Texture& texture, const Subgrid& part, Buffer& texels, std::size_t row_bytes) = 0;

  virtual std::unique_ptr<Executable> compile(const ShaderSource& source) = 0;

  /// Binds a run. Its subgrids follow, and then end(), with only finish() between them.
  virtual Groups begin(const Dispatch& dispatch) { return workgroups_of(dispatch); }
  virtual void run(const Dispatch& dispatch, const Subgrid& groups) = 0;
  virtual void end(const Dispatch& /*dispatch*/) {}

  /// Starts the commands given so far.
  virtual void flush() = 0;
  /// Waits for them. Throws DeviceError if the device is lost.
  virtual void finish() = 0;
  /// The same, for a caller who counts microseconds. The driver may not yet have freed what those commands held.
  virtual void wait() { finish(); }

  /// The clock by which shaders are compared. A test may bend it.
  [[nodiscard]] virtual Clock::time_point now() const { return Clock::now(); }
};

/// A device that could be opened, on the thread that is to use it.
struct Adapter {
  bool is_last_resort = false;  ///< It is probably a software renderer.
  std::function<std::unique_ptr<Driver>(const DeviceOptions&)> open;
};

/// Each gives at least one, or throws DeviceError, which says what to install. They are in gl/ and webgpu/.
std::vector<Adapter> gl_adapters();
std::vector<Adapter> webgpu_adapters();

inline constexpr const char* how_to_install_wgpu =
    "install version 27 (micromamba create -p DIR -c conda-forge wgpu-native=27, or a release from "
    "github.com/gfx-rs/wgpu-native)";

/// Whether a shader may write to what is bound there.
inline bool is_written(const Binding& binding, const Reflection& reflection) {
  if (binding.kind == Binding::Kind::input) return reflection.inputs[binding.index].changed;
  return binding.kind == Binding::Kind::output || binding.kind == Binding::Kind::scratch ||
         binding.kind == Binding::Kind::status || binding.kind == Binding::Kind::log;
}

}  // namespace kernelc::runtime
