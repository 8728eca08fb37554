// A device whose driver fails, stalls or seems slow when a test tells it to.
#pragma once

#include "device/device_state.hpp"
#include "runtime/devices.hpp"

namespace kernelc::runtime {

/// What a test makes go wrong.
struct Trouble {
  std::atomic<std::size_t> largest_buffer = SIZE_MAX;
  std::atomic<bool> lost = false;
  std::atomic<int> allocations = 0;
  std::atomic<int> dispatches = 0;
  bool filters_f32 = true;
  bool is_instant_gpu = false;  ///< It passes for a GPU, skips any run of more than one row, and takes no time.
  std::atomic<bool> stalls_tuned_compiles = false;
  /// Whether each dispatch of a tuned shader, or each of a plain one, seems to take far longer than any test.
  std::optional<bool> slows_tuned;
  std::atomic<int> slow_dispatches = 0;
  std::atomic<int> hiccup = 0;  ///< The dispatch of this number seems slower still.
};

/// A shader that the driver never finishes.
struct Stalled final : Executable {
  bool ready() override { return false; }
  void finish() override { throw DeviceError("this wait would never have ended"); }
};

/// A real driver that fails when it is told to.
class TroubledDriver final : public Driver {
 public:
  TroubledDriver(Backend backend, Trouble& trouble)
      : real_(open_driver(testing::options_for(backend))), trouble_(trouble) {}

  [[nodiscard]] Capabilities capabilities() const override {
    Capabilities result = real_->capabilities();
    result.info.limits.filters_f32 = trouble_.filters_f32;
    if (trouble_.is_instant_gpu) result.info.software = false;
    return result;
  }
  std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
    if (bytes > trouble_.largest_buffer) throw OutOfMemory("out of device memory");
    ++trouble_.allocations;
    return real().make_buffer(bytes);
  }
  void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) override {
    real().write(to, offset, bytes, fill);
  }
  std::shared_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) override {
    return real().read(from, offset, bytes);
  }
  void copy(Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset, std::size_t bytes) override {
    real().copy(from, from_offset, to, to_offset, bytes);
  }
  void zero(Buffer& buffer) override { real().zero(buffer); }
  std::unique_ptr<Texture> make_texture(Element texel, const Extent& size, bool is_3d) override {
    return real().make_texture(texel, size, is_3d);
  }
  void write_texture(Texture& texture, const Subgrid& box, Buffer& texels, std::size_t row_bytes) override {
    real().write_texture(texture, box, texels, row_bytes);
  }
  std::unique_ptr<Executable> compile(const ShaderSource& source) override {
    if (trouble_.stalls_tuned_compiles && is_tuned(source.reflection)) return std::make_unique<Stalled>();
    return real().compile(source);
  }
  Groups begin(const Dispatch& dispatch) override { return real().begin(dispatch); }
  void run(const Dispatch& dispatch, const Subgrid& groups) override {
    if (++trouble_.dispatches == trouble_.hiccup) trouble_.slow_dispatches += 1000;
    if (trouble_.slows_tuned == is_tuned(*dispatch.reflection)) ++trouble_.slow_dispatches;
    if (!trouble_.is_instant_gpu || dispatch.call->output[1] == 1) real().run(dispatch, groups);
  }
  void end(const Dispatch& dispatch) override { real().end(dispatch); }
  void flush() override { real().flush(); }
  void finish() override { real().finish(); }
  [[nodiscard]] Clock::time_point now() const override {
    return (trouble_.is_instant_gpu ? Clock::time_point() : Clock::now()) +
           std::chrono::seconds(100) * trouble_.slow_dispatches.load();
  }

 private:
  static bool is_tuned(const Reflection& reflection) { return reflection.fixed_groups != 0; }

  Driver& real() {
    if (trouble_.lost) throw DeviceError("the device is lost");
    return *real_;
  }

  std::unique_ptr<Driver> real_;
  Trouble& trouble_;
};

inline Device troubled_device(const DeviceOptions& options, Trouble& trouble) {
  return Access::device(std::make_shared<DeviceState>(
      options, [&] { return std::make_unique<TroubledDriver>(options.backend, trouble); }));
}

}  // namespace kernelc::runtime
