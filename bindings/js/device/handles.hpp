// The arrays and kernels that JavaScript holds, by number.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <variant>

#include "stream.hpp"

namespace kernelc::binding {

using Handle = std::int64_t;

class Handles {
 public:
  using Object = std::variant<Future, std::shared_ptr<const Program>>;

  explicit Handles(Stream& stream) : stream_(stream) {}

  Handle add(Object object) {
    objects_.emplace(next_, std::move(object));
    return next_++;
  }

  void replace(Handle handle, Object object) { objects_.at(handle) = std::move(object); }

  /// Null if it is gone, or of the other kind.
  template <class T>
  [[nodiscard]] const std::shared_ptr<T>* find(Handle handle) const {
    const auto found = objects_.find(handle);
    return found != objects_.end() ? std::get_if<std::shared_ptr<T>>(&found->second) : nullptr;
  }

  template <class T>
  [[nodiscard]] const std::shared_ptr<T>& get(Handle handle) const {
    const std::shared_ptr<T>* object = find<T>(handle);
    if (object == nullptr) throw ArgumentError("this texture or kernel has been freed");
    return *object;
  }

  /// Does nothing to one that is gone.
  void release(Handle handle) {
    if (auto found = objects_.extract(handle))
      std::visit([&](auto& object) { stream_.drop(std::move(object)); }, found.mapped());
  }

 private:
  Stream& stream_;
  std::unordered_map<Handle, Object> objects_;
  Handle next_ = 1;
};

}  // namespace kernelc::binding
