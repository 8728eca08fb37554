#include "webgpu/connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "driver/clock.hpp"

namespace kernelc::runtime::webgpu {

namespace {

constexpr std::size_t uniform_capacity = std::size_t{256} << 10;
constexpr int max_batch_commands = 64;
constexpr std::size_t max_batch_staged_bytes = std::size_t{8} << 20;
/// wgpu sets no limit of its own, and each batch holds its memory until it is done.
constexpr std::size_t max_in_flight = 4;

int capped(std::uint32_t limit, std::uint32_t cap = 1U << 30) { return static_cast<int>(std::min(limit, cap)); }

Capabilities capabilities_of(WGPUAdapter adapter, const WGPULimits& limits) {
  DeviceInfo info = describe(adapter);
  const Target target{
      .dialect = Dialect::wgsl,
      .stage = Stage::compute,
      .limits = {.max_bindings = capped(limits.maxStorageBuffersPerShaderStage, 16),
                 .max_invocations = capped(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
                 .shared_bytes = capped(limits.maxComputeWorkgroupStorageSize)}};
  info.limits = {
      .array_bytes = static_cast<std::int64_t>(std::min(limits.maxStorageBufferBindingSize, limits.maxBufferSize)),
      .texture_2d = capped(limits.maxTextureDimension2D),
      .texture_3d = capped(limits.maxTextureDimension3D),
      .filters_f32 = wgpu().AdapterHasFeature(adapter, WGPUFeatureName_Float32Filterable) != 0};
  const std::int64_t groups = limits.maxComputeWorkgroupsPerDimension;
  return {.info = std::move(info), .target = target, .max_groups = {groups, groups, groups}};
}

Owned<WGPUDevice> request_device(WGPUAdapter adapter, const WGPUDeviceDescriptor& descriptor) {
  struct Answer {
    Owned<WGPUDevice> device;
    std::string message;
  } answer;
  // wgpu-native answers before it returns.
  const auto receive = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* to, void*) {
    *static_cast<Answer*>(to) = {Owned<WGPUDevice>(device), text_of(message)};
  };
  wgpu().AdapterRequestDevice(adapter, &descriptor,
                              {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = receive, .userdata1 = &answer});
  if (!answer.device) throw DeviceError("the WebGPU adapter gives no device: " + answer.message);
  return std::move(answer.device);
}

}  // namespace

DeviceInfo describe(WGPUAdapter adapter) {
  WGPUAdapterInfo info{};
  wgpu().AdapterGetInfo(adapter, &info);
  DeviceInfo result{.name = text_of(info.device),
                    .driver = fmt::format("WebGPU on {} {}", text_of(info.vendor), text_of(info.description)),
                    .software = info.adapterType == WGPUAdapterType_CPU,
                    .backend = Backend::webgpu};
  wgpu().AdapterInfoFreeMembers(info);
  return result;
}

Connection::Connection(int number, WGPUAdapter adapter) {
  WGPULimits limits{};  // A device that does not ask for the adapter's limits gets the small default ones.
  wgpu().AdapterGetLimits(adapter, &limits);
  capabilities_ = capabilities_of(adapter, limits);
  capabilities_.info.number = number;

  const WGPUFeatureName filtering = WGPUFeatureName_Float32Filterable;
  const auto on_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView, void* lost, void*) {
    *static_cast<std::atomic<bool>*>(lost) = true;
  };
  device_ = request_device(
      adapter,
      {.requiredFeatureCount = capabilities_.info.limits.filters_f32 ? 1U : 0U,
       .requiredFeatures = &filtering,
       .requiredLimits = &limits,
       .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_loss, .userdata1 = &lost_},
       .uncapturedErrorCallbackInfo = error_callback()});
  queue_.reset(wgpu().DeviceGetQueue(device()));
  uniform_buffer_ = make_buffer(uniform_capacity, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
}

Connection::~Connection() {
  if (pass_) wgpu().ComputePassEncoderEnd(pass_.get());
  if (!lost_) wgpu().DevicePoll(device(), 1, nullptr);
}

Owned<WGPUBuffer> Connection::make_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped) const {
  throw_if_lost();
  const WGPUBufferDescriptor descriptor{.usage = usage, .size = bytes, .mappedAtCreation = mapped ? 1U : 0U};
  Owned<WGPUBuffer> buffer(wgpu().DeviceCreateBuffer(device(), &descriptor));
  check("making an array of " + std::to_string(bytes) + " bytes");
  throw_if_lost();
  return buffer;
}

WGPUCommandEncoder Connection::encoder() {
  throw_if_lost();
  if (pass_) wgpu().ComputePassEncoderEnd(std::exchange(pass_, nullptr).get());
  if (!encoder_) encoder_.reset(wgpu().DeviceCreateCommandEncoder(device(), nullptr));
  return encoder_.get();
}

WGPUComputePassEncoder Connection::pass() {
  if (!pass_) pass_.reset(wgpu().CommandEncoderBeginComputePass(encoder(), nullptr));
  return pass_.get();
}

WGPUBindGroupEntry Connection::bind_uniforms(const Dispatch& dispatch) {
  const Reflection& reflection = *dispatch.reflection;
  const auto bytes = static_cast<std::size_t>(reflection.uniform_bytes);
  if (uniforms_.size() + bytes > uniform_capacity) submit();
  const std::size_t start = uniforms_.size();
  uniforms_.resize(start + round_up(bytes, api_alignment));
  for (std::size_t i = 0; i < reflection.uniforms.size(); ++i) {
    const Uniform& uniform = reflection.uniforms[i];
    const std::size_t words = uniform.type == Uniform::Type::two_words ? 2 : 1;
    std::memcpy(&uniforms_[start + uniform.offset], &dispatch.uniforms[i], words * word_bytes);
  }
  const auto binding = static_cast<std::uint32_t>(reflection.bindings.size());
  return {.binding = binding, .buffer = uniform_buffer_.get(), .offset = start, .size = bytes};
}

void Connection::count_command(std::size_t staged_bytes) {
  staged_bytes_ += staged_bytes;
  if (++commands_ >= max_batch_commands || staged_bytes_ >= max_batch_staged_bytes) submit();
}

void Connection::submit() {
  if (!encoder_) return;
  const Owned<WGPUCommandBuffer> commands(wgpu().CommandEncoderFinish(encoder(), nullptr));
  encoder_.reset();
  // The queue writes after the batches before this one, and before this one.
  if (!uniforms_.empty()) {
    wgpu().QueueWriteBuffer(queue_.get(), uniform_buffer_.get(), 0, uniforms_.data(), uniforms_.size());
  }
  uniforms_.clear();
  commands_ = 0;
  staged_bytes_ = 0;
  try {
    check("encoding commands");
  } catch (const Error&) {
    // Submitting an invalid batch aborts the process. Without it, no array's contents can be trusted.
    lost_ = true;
    throw;
  }
  throw_if_lost();
  WGPUCommandBuffer batch = commands.get();
  in_flight_.push_back(wgpu().QueueSubmitForIndex(queue_.get(), 1, &batch));
  ++unfinished_batches_;
  const auto on_done = [](WGPUQueueWorkDoneStatus, void* count, void*) { --*static_cast<std::atomic<int>*>(count); };
  wgpu().QueueOnSubmittedWorkDone(
      queue_.get(),
      {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_done, .userdata1 = &unfinished_batches_});
  if (in_flight_.size() > max_in_flight) {
    throw_if_lost();  // Waiting on a lost device aborts the process too.
    wgpu().DevicePoll(device(), 1, &in_flight_.front());
    in_flight_.pop_front();
  }
}

// The poll's own answer can be yes while the GPU is still at work, so the batches are counted.
bool Connection::poll() {
  if (!lost_) wgpu().DevicePoll(device(), 0, nullptr);
  return lost_ || unfinished_batches_ == 0;
}

void Connection::wait(const std::function<bool()>& suffices) {
  // wgpu's own wait sleeps, and on a GPU wakes late by more than a short kernel takes.
  const auto is_done = [&] { return poll() || (suffices && suffices()); };
  spin_until(spin_limit(capabilities_.info), is_done);
  while (!is_done()) wgpu().DevicePoll(device(), 1, nullptr);
  throw_if_lost();
}

void Connection::throw_if_lost() const {
  if (lost_) throw DeviceError("the WebGPU device is lost, and its arrays with it; make a new device");
}

}  // namespace kernelc::runtime::webgpu
