#include "holders.hpp"

#include <algorithm>

namespace kernelc::binding {
namespace {

/// However small an array is, the driver keeps a buffer for it.
constexpr std::int64_t least_bytes = std::int64_t{16} << 10;

}  // namespace

void Holders::watch(Handle handle, const Napi::Object& holder, std::int64_t group, std::int64_t expected_bytes) {
  const Future* future = handles_.find<FutureArray>(handle);
  if (future != nullptr && (*future)->is_ready && (*future)->array) {
    const Array& array = (*future)->array;
    expected_bytes = static_cast<std::int64_t>(array.size() * info(array.element()).bytes);
  }
  Entry& entry = entries_[handle];
  entry.holder = Napi::Weak(holder);
  entry.group = group;
  resize(entry, std::max(expected_bytes, least_bytes));
}

void Holders::release(Handle handle) {
  if (auto found = entries_.extract(handle)) resize(found.mapped(), 0);
  handles_.release(handle);
}

void Holders::release_group(std::int64_t group) {
  release_if([&](const Entry& entry) { return entry.group == group; });
}

void Holders::release_collected() {
  const Napi::HandleScope scope(env_);
  release_if([](const Entry& entry) { return entry.holder.Value().IsEmpty(); });
}

template <class Test>
void Holders::release_if(const Test& test) {
  for (auto at = entries_.begin(); at != entries_.end();) {
    const auto entry = at++;
    if (test(entry->second)) release(entry->first);
  }
}

void Holders::resize(Entry& entry, std::int64_t bytes) {
  const std::int64_t change = bytes - std::exchange(entry.bytes, bytes);
  bytes_ += change;
  if (change != 0) Napi::MemoryManagement::AdjustExternalMemory(env_, change);
}

}  // namespace kernelc::binding
