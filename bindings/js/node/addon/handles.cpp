#include "handles.hpp"

#include <algorithm>

namespace kernelc::addon {
namespace {

/// However small an array is, the driver keeps a buffer for it.
constexpr std::int64_t least_bytes = std::int64_t{16} << 10;

}  // namespace

Handle Handles::add(Object object) {
  entries_.emplace(next_, Entry{std::move(object)});
  return next_++;
}

void Handles::watch(Handle handle, const Napi::Object& holder, std::int64_t group, std::int64_t expected_bytes) {
  Entry& entry = entries_.at(handle);
  const Future* future = std::get_if<Future>(&entry.object);
  if (future != nullptr && (*future)->is_ready && (*future)->array) {
    const Array& array = (*future)->array;
    expected_bytes = static_cast<std::int64_t>(array.size() * info(array.element()).bytes);
  }
  entry.holder = Napi::Weak(holder);
  entry.group = group;
  resize(entry, std::max(expected_bytes, least_bytes));
}

void Handles::release(Handle handle) {
  if (auto found = entries_.extract(handle)) drop(found.mapped());
}

void Handles::release_group(std::int64_t group) {
  release_if([&](const Entry& entry) { return entry.group == group; });
}

void Handles::release_collected() {
  const Napi::HandleScope scope(env_);
  release_if([](const Entry& entry) { return !entry.holder.IsEmpty() && entry.holder.Value().IsEmpty(); });
}

void Handles::drop_objects() {
  for (auto& [handle, entry] : entries_) entry.object = Future();
}

template <class Test>
void Handles::release_if(const Test& test) {
  for (auto at = entries_.begin(); at != entries_.end();) {
    const auto entry = at++;
    if (test(entry->second)) drop(entries_.extract(entry).mapped());
  }
}

void Handles::resize(Entry& entry, std::int64_t bytes) {
  const std::int64_t change = bytes - std::exchange(entry.bytes, bytes);
  bytes_ += change;
  if (change != 0) Napi::MemoryManagement::AdjustExternalMemory(env_, change);
}

void Handles::drop(Entry& entry) {
  resize(entry, 0);
  std::visit([&](auto& object) { stream_.drop(std::move(object)); }, entry.object);
}

}  // namespace kernelc::addon
