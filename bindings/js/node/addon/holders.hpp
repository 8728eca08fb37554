// The JavaScript object that holds each handle.
//
// Node runs finalizers only when its event loop turns, so they would free nothing during a long loop of calls. Instead,
// each handle keeps a weak reference to its holder, and ../collector.ts says when to look at those.
#pragma once

#include <napi.h>

#include <cstdint>
#include <unordered_map>

#include "handles.hpp"

namespace kernelc::binding {

class Holders {
 public:
  Holders(Napi::Env env, Handles& handles) : env_(env), handles_(handles) {}

  /// Releases the handle once `holder` has been collected, or with the rest of its `group`. The collector is told the
  /// array's size, or `expected_bytes` if it is not ready. A later call replaces the holder.
  void watch(Handle handle, const Napi::Object& holder, std::int64_t group, std::int64_t expected_bytes);

  /// Of all the handles that are watched.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// Does nothing to one that is gone.
  void release(Handle handle);
  void release_group(std::int64_t group);
  void release_collected();

 private:
  struct Entry {
    Napi::ObjectReference holder{};
    std::int64_t group = -1;
    std::int64_t bytes = 0;
  };

  template <class Test>
  void release_if(const Test& test);
  void resize(Entry& entry, std::int64_t bytes);

  Napi::Env env_;
  Handles& handles_;
  std::unordered_map<Handle, Entry> entries_;
  std::int64_t bytes_ = 0;
};

}  // namespace kernelc::binding
