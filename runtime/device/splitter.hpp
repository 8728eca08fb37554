// What the runtime hands over where one buffer is not enough. distributed/ implements it, and a page has none.
//
// A split array keeps its DeviceArray, which has its type and its whole shape but never a buffer. So a call is checked
// and compiled as if the array were whole, and only the work that would be queued comes here. Callers' threads use it.
#pragma once

#include <functional>
#include <future>
#include <memory>

#include "device/host_copy.hpp"
#include "kernelc/reflection.hpp"

namespace kernelc::runtime {

class DeviceState;
class KernelState;
struct Lines;
struct Operation;
struct Run;

class Splitter : public NonCopyable {
 public:
  /// Whether there are several devices or ranks. Every array and every run is then split.
  [[nodiscard]] virtual bool is_spread() const = 0;
  [[nodiscard]] virtual bool splits(Element element, const Shape& shape) const = 0;
  /// Sets DeviceArray::split, and gives its owner. Throws LimitError, with `what` for the array's name.
  virtual std::shared_ptr<SplitArray> allocate(DeviceArray& array, std::string_view what) = 0;
  /// The rows that this process holds.
  [[nodiscard]] virtual Rows own_rows(const DeviceArray& array) const = 0;

  // At least one of the arrays in each of these is split.

  virtual void upload(DeviceArray& to, const Slice& slice, const HostRows& rows) = 0;
  /// Every rank must call it, and gets all the elements; unless they are in own_rows(), and `is_own` says so.
  virtual void download(DeviceArray& from, const Slice& slice, const HostRows& rows, bool is_own) = 0;
  virtual std::future<HostArray> download_async(DeviceArray& from, const Slice& slice) = 0;
  virtual void copy(DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset) = 0;
  virtual void fill(DeviceArray& array, std::uint64_t pattern) = 0;
  virtual void set_texel(DeviceArray& array, Element texel) = 0;
  virtual void wait_for(DeviceArray& array) = 0;

  virtual void submit(KernelState& kernel, Run run) = 0;
  /// Computes `result`, as apply() would queue it. `values` is the type of what it makes on its way.
  virtual void operate(const Operation& operation, const Lines& lines, Element values, DeviceArray& result) = 0;
  /// Gives `to` the elements of `lines`, in its own type.
  virtual void convert(const Lines& lines, DeviceArray& to) = 0;
  /// As reduce() in collectives/reduce.hpp.
  virtual void reduce(Reduce kind, DeviceArray& values, const Call& call, DeviceArray& answer) = 0;

  /// The devices of this process besides the first.
  [[nodiscard]] virtual std::span<const std::shared_ptr<DeviceState>> peers() const = 0;
};

}  // namespace kernelc::runtime
