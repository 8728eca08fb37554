// Moves boxes of elements between arrays, and between an array and the host.
#pragma once

#include <deque>
#include <future>
#include <memory>

#include "arrays/host_rows.hpp"
#include "arrays/storage.hpp"

namespace kernelc::runtime {

struct Engine;

void upload(Engine& engine, Storage& to, const Box& box, const HostRows& rows);

/// Throws the array's fault.
void download(Engine& engine, Storage& from, const Box& box, const HostRows& rows);

/// The arrays have one element type. They may be the same array, and the boxes may overlap.
void copy_box(Engine& engine, Storage& from, const Box& box, Storage& to, const Dims& offset);

/// Repeats two words over the whole array.
void fill(Engine& engine, Storage& array, std::uint64_t pattern);

/// Downloads that finish while the device's thread goes on with later work.
class Downloads {
 public:
  void start(Engine& engine, Storage& from, const Box& box, Shape shape, std::promise<HostArray> promise);

  [[nodiscard]] bool empty() const { return pending_.empty(); }
  /// Delivers those that have arrived.
  void poll(Engine& engine);
  void finish(Engine& engine);

 private:
  struct Pending {
    std::unique_ptr<Readback> readback;
    Taint taint;
    HostArray values;
    std::promise<HostArray> promise;
  };

  void deliver_oldest(Engine& engine);

  std::deque<Pending> pending_;
};

}  // namespace kernelc::runtime
