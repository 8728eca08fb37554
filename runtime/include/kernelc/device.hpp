// A GPU, or a software renderer, with its own thread and queue.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernelc/array.hpp"
#include "kernelc/columns.hpp"
#include "kernelc/kernel.hpp"
#include "kernelc/ranks.hpp"
#include "kernelc/target.hpp"

namespace kernelc {

namespace runtime {
class DeviceState;
}

/// `automatic` is compute where the device has it, and otherwise fragment.
enum class Backend { automatic, fragment, compute, webgpu };

/// The older two have only the fragment back end. `automatic` falls back to them.
enum class GlVersion { automatic, gl_3_3, es_3_0 };

/// "auto", "fragment", "compute" or "webgpu".
std::string_view name_of(Backend backend);

struct Limits {
  std::int64_t array_bytes = 0;  ///< Of one buffer. A larger array is held in slabs.
  int texture_2d = 0;            ///< The longest axis of a sampled array of one or two axes.
  int texture_3d = 0;            ///< The same, of three axes.
  int bindings = 0;              ///< Arrays that a shader binds singly; more are copied into one.
  int workgroup_invocations = 0;
  int shared_bytes = 0;
  int loop_turns = 0;  ///< The driver cuts an invocation's loops short after this many; 0 if it does not.
  bool doubles = false;
  bool filters_f32 = false;       ///< SampleFormat::f32 can be filtered.
  std::int64_t memory_bytes = 0;  ///< A GPU's own memory; 0 if its driver does not tell.
};

struct DeviceInfo {
  int number = 0;  ///< For DeviceOptions::device. GL's devices and WebGPU's adapters each count from 0.
  std::string name;
  std::string driver;  ///< The API's version and the driver's.
  bool software = false;
  Backend backend = Backend::automatic;  ///< The one in use. A GL device that has compute has fragment too.
  Limits limits;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;    ///< GL's devices, then WebGPU's adapters.
  std::vector<std::string> problems;  ///< Why some could not be opened, and what to install.
};

/// Opens each device in turn, to ask for its limits.
DeviceList list_devices();

/// For DeviceOptions::devices: the numbers of all the real GPUs, or of one software renderer where there is none.
std::vector<int> all_gpus(Backend backend = Backend::automatic);

struct DeviceOptions {
  Backend backend = Backend::automatic;
  std::optional<int> device{};  ///< By default the first real GPU, or a software renderer where there is none.
  GlVersion gl = GlVersion::automatic;
  bool rgba8 = false;  ///< The fragment back end carries a thread's one number in four colour bytes.
  Tune tune = Tune::automatic;
  /// Where programs and tuning results are kept; an empty path keeps none. By default $KERNELC_CACHE, or else
  /// kernelc/ in the user's cache directory.
  std::optional<std::filesystem::path> cache{};
  /// Gets each warning and each remark of the optimiser once, on any thread, one at a time. It must not call kernelc.
  /// By default warnings go to stderr.
  std::function<void(const Diagnostic&)> on_diagnostic{};
  /// Gets the finished share of a long run, and 1 at its end, on the device's thread. It may call only cancel().
  /// No callback may own a handle to the device.
  std::function<void(double)> on_progress{};
  /// Gets each line that a kernel logs, on the device's thread. It must not call kernelc. By default they go to stderr.
  std::function<void(const std::string&)> on_log{};

  /// In place of `device`: several, which share each array and each run by rows. A device may be listed twice.
  std::vector<int> devices{};
  /// Likewise for processes, which must all make the same calls. Each takes one of the `devices`, or of all_gpus(), by
  /// its rank on its machine.
  std::shared_ptr<Ranks> ranks{};
  /// For tests: splits each array of more bytes, into at most 8 slabs on a device. By default $KERNELC_SLAB_BYTES.
  std::int64_t slab_bytes = 0;
  /// Replaces Limits::memory_bytes, past which slabs wait on the host. By default $KERNELC_MEMORY_BYTES.
  std::int64_t memory_bytes = 0;
};

/// A struct's member, and the key by which a kernel reads it. It is a number, a bool, or a std::array of numbers.
template <class Struct, class Member>
struct Field {
  std::string key;
  Member Struct::*member;
};

template <class Struct, class Member>
Field<Struct, Member> field(std::string key, Member Struct::*member) {
  return {std::move(key), member};
}

/// A handle: copies are the same device, and its arrays and kernels keep it alive. Any thread may use one.
class Device {
 public:
  /// Throws DeviceError.
  Device();
  explicit Device(const DeviceOptions& options);
  bool operator==(const Device&) const = default;

  [[nodiscard]] const DeviceInfo& info() const;
  /// What this device's shaders are compiled to.
  [[nodiscard]] const Target& target() const;

  /// Reads a .js, .ts or .html file. Throws CompileError, or Error if it cannot be read.
  [[nodiscard]] Kernel load(const std::filesystem::path& file, const KernelOptions& options = {}) const;
  [[nodiscard]] Kernel compile(std::string_view source, const KernelOptions& options = {}) const;
  /// For several files that share a scope, or several kernels of one file.
  [[nodiscard]] Kernel compile(const Script& script, const KernelOptions& options = {}) const;

  /// With no shape, the array has one axis. `values` may be changed as soon as this returns.
  template <Values R>
  [[nodiscard]] Array upload(const R& values, const Axes& shape = {}) const {
    const Axes axes = shape.empty() ? Axes(std::ranges::size(values)) : shape;
    Array array = empty(element_of<std::ranges::range_value_t<R>>(), axes);
    array.upload(values);
    return array;
  }

  [[nodiscard]] Array upload(const HostArray& values) const;

  /// An array of objects, from the named members of some structs:
  /// `upload_records(orders, field("cost", &Order::cost))`.
  template <std::ranges::sized_range R, class... Members>
  [[nodiscard]] Argument upload_records(const R& records,
                                        const Field<std::ranges::range_value_t<R>, Members>&... fields) const {
    return Argument::records({{fields.key, upload_column(records, fields.member)}...});
  }

  /// Data of any shape, as JSON has it. `precision` is that of the kernels that are to read it.
  [[nodiscard]] Argument upload_data(const Constant& data, Precision precision = Precision::single) const;
  /// What read_data() gives.
  [[nodiscard]] Argument upload_data(const Columns& columns) const;

  /// RGBA pixels become unorm8 of the shape {height, width, 4}.
  [[nodiscard]] Array upload_image(std::span<const std::uint8_t> pixels, std::int64_t width, std::int64_t height,
                                   const ImageLayout& layout = {}) const;

  /// The contents are unspecified. Throws LimitError.
  [[nodiscard]] Array empty(Element element, const Axes& shape) const;
  [[nodiscard]] Array filled(Element element, const Axes& shape, double value) const;
  [[nodiscard]] Array zeros(const Axes& shape, Element element = Element::f32) const {
    return filled(element, shape, 0);
  }

  /// Waits for all that is queued. Throws the first fault since the last wait() that no other call has thrown.
  void wait() const;

  /// The runs queued so far fail with Cancelled; one under way stops after its current band. Returns at once.
  void cancel() const;

 private:
  friend runtime::Access;

  template <class R, class Struct, class Member>
  [[nodiscard]] Array upload_column(const R& records, Member Struct::*member) const {
    const auto count = static_cast<std::int64_t>(std::ranges::size(records));
    if constexpr (std::is_arithmetic_v<Member>) {
      std::vector<std::conditional_t<std::is_same_v<Member, bool>, std::uint8_t, Member>> column;
      column.reserve(std::ranges::size(records));
      for (const Struct& record : records) column.push_back(record.*member);
      Array array = upload(column);
      if (std::is_same_v<Member, bool>) array.declare_booleans(Booleans::all);
      return array;
    } else {
      std::vector<std::ranges::range_value_t<Member>> column;
      for (const Struct& record : records)
        column.insert(column.end(), std::begin(record.*member), std::end(record.*member));
      return upload(column, {count, static_cast<std::int64_t>(std::size(Member{}))});
    }
  }

  Device(std::in_place_t /*tag*/, std::shared_ptr<runtime::DeviceState> state) : state_(std::move(state)) {}

  std::shared_ptr<runtime::DeviceState> state_;
};

}  // namespace kernelc
