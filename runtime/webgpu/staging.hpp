// Buffers that the host can map, through which every transfer passes. Those of large transfers are used again, since a
// new one's pages take longer to set up than to fill.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "webgpu/connection.hpp"

namespace kernelc::runtime::webgpu {

class Staging : public NonCopyable {
 public:
  explicit Staging(Connection& connection);
  ~Staging() override;

  /// Calls `fill` once, with `bytes` of staging memory.
  void write(WGPUBuffer to, std::size_t offset, std::size_t bytes, const Driver::Filler& fill);
  std::unique_ptr<Readback> read(WGPUBuffer from, std::size_t offset, std::size_t bytes);

 private:
  class Mapping;
  class Arrival;

  /// A mapped buffer with room for `bytes`.
  Owned<WGPUBuffer> take_outgoing(std::size_t bytes);
  Owned<WGPUBuffer> take_incoming(std::size_t bytes);
  [[nodiscard]] std::size_t size_for(std::size_t bytes) const;

  Connection& connection_;
  std::deque<std::unique_ptr<Mapping>> outgoing_;  ///< Oldest first. Each is mapped once the device has read it.
  std::vector<Owned<WGPUBuffer>> incoming_;
};

}  // namespace kernelc::runtime::webgpu
