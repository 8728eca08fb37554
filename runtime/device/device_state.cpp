#include "device/device_state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::runtime {

bool DeviceState::check_shape(Element element, const Shape& shape, std::string_view what) const {
  const auto described = [&] {
    return fmt::format("{}, of {} with the shape [{}],", what, info(element).name, fmt::join(shape, ", "));
  };
  if (shape.size() > max_rank) throw LimitError(fmt::format("{} is past the limit of {} axes", described(), max_rank));
  auto bytes = static_cast<double>(info(element).bytes);
  for (const std::int64_t size : shape) {
    if (size < 0) throw ArgumentError(fmt::format("{} has a negative size", described()));
    if (size > max_axis) {
      throw LimitError(fmt::format("{} is past the limit of {} elements on an axis", described(), max_axis));
    }
    bytes *= static_cast<double>(std::max<std::int64_t>(size, 1));
  }
  if (splitter && splitter->splits(element, shape)) return true;
  const std::int64_t limit = capabilities_.info.limits.array_bytes;
  if (bytes > static_cast<double>(limit)) {
    throw LimitError(
        fmt::format("{} needs {:.0f} bytes; this device's limit for one array is {} bytes", described(), bytes, limit));
  }
  return false;
}

Array Access::new_array(const std::shared_ptr<DeviceState>& device, Element element, Shape shape,
                        std::string_view what) {
  const bool is_split = device->check_shape(element, shape, what);
  auto state = std::make_shared<ArrayState>(device, element, std::move(shape));
  if (is_split) state->split = device->splitter->allocate(*state->object, what);
  return array(std::move(state));
}

const std::shared_ptr<ArrayState>& Access::state(const Array& array) {
  if (!array) throw ArgumentError("this Array is empty: it was default-constructed or moved from");
  return array.state_;
}

DeviceArray& Access::on_device(const Array& array, const DeviceState& device, std::string_view what) {
  const ArrayState& found = *state(array);
  if (found.device.get() != &device) {
    throw ArgumentError(
        fmt::format("'{}' is an array of another device; download it, and upload it to this one", what));
  }
  return *found.object;
}

}  // namespace kernelc::runtime
