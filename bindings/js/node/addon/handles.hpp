// The arrays and kernels that JavaScript holds, by number.
//
// Node runs finalizers only when its event loop turns, so they would free nothing during a long loop of calls. Instead,
// each handle keeps a weak reference to its holder, and ../collector.ts says when to look at those.
#pragma once

#include <napi.h>

#include <cstdint>
#include <unordered_map>
#include <variant>

#include "stream.hpp"

namespace kernelc::addon {

using Handle = std::int64_t;

class Handles {
 public:
  using Object = std::variant<Future, std::shared_ptr<const Program>>;

  Handles(Napi::Env env, Stream& stream) : env_(env), stream_(stream) {}

  Handle add(Object object);
  void replace(Handle handle, Object object) { entries_.at(handle).object = std::move(object); }

  template <class T>
  [[nodiscard]] const std::shared_ptr<T>& get(Handle handle) const {
    const auto found = entries_.find(handle);
    const auto* object = found != entries_.end() ? std::get_if<std::shared_ptr<T>>(&found->second.object) : nullptr;
    if (object == nullptr) throw ArgumentError("this texture or kernel has been freed");
    return *object;
  }

  /// Releases the handle once `holder` has been collected, or with the rest of its `group`. The collector is told the
  /// array's size, or `expected_bytes` if it is not ready. A later call replaces the holder.
  void watch(Handle handle, const Napi::Object& holder, std::int64_t group, std::int64_t expected_bytes);

  /// Of all the handles that are watched.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// Does nothing to one that is gone.
  void release(Handle handle);
  void release_group(std::int64_t group);
  void release_collected();
  /// Drops every array and kernel without calling Node, which may be gone.
  void drop_objects();

 private:
  struct Entry {
    Object object;
    Napi::ObjectReference holder{};
    std::int64_t group = -1;
    std::int64_t bytes = 0;
  };

  template <class Test>
  void release_if(const Test& test);
  void drop(Entry& entry);
  void resize(Entry& entry, std::int64_t bytes);

  Napi::Env env_;
  Stream& stream_;
  std::unordered_map<Handle, Entry> entries_;
  Handle next_ = 1;
  std::int64_t bytes_ = 0;
};

}  // namespace kernelc::addon
