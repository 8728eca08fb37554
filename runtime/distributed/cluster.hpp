// The Splitter of a process: one layer above its devices, which holds arrays in slabs and cuts runs into pieces.
#pragma once

#include <deque>
#include <mutex>

#include "distributed/jobs.hpp"

namespace kernelc::runtime {

struct SplitArray {
  /// Rows that all of a run's threads may read, copied to each member.
  struct Replica {
    Window window;
    Slabs copies;  ///< By member.
  };

  Slabs slabs;
  std::deque<Replica> replicas{};  ///< They last until the array is next written.
  Element texel = Element::f32;    ///< For `this.sample`, which reads a replica.
};

/// An array that is not split is its own one slab.
Slabs slabs_of(DeviceArray& array);
/// Drops the whole copies that devices keep of a split array, which a write would leave stale.
void before_writing(DeviceArray& array);
/// Calls before_writing(), and gives slabs_of().
Slabs slabs_to_write(DeviceArray& array);

class Cluster final : public Splitter {
 public:
  explicit Cluster(Members members) : members_(std::move(members)) {}

  // In arrays.cpp.
  [[nodiscard]] bool is_spread() const override { return members_.count() > 1; }
  [[nodiscard]] bool splits(Element element, const Shape& shape) const override;
  std::shared_ptr<SplitArray> allocate(DeviceArray& array, std::string_view what) override;
  [[nodiscard]] Rows own_rows(const DeviceArray& array) const override;
  void upload(DeviceArray& to, const Slice& slice, const HostRows& rows) override;
  void download(DeviceArray& from, const Slice& slice, const HostRows& rows, bool is_own) override;
  std::future<HostArray> download_async(DeviceArray& from, const Slice& slice) override;
  void copy(DeviceArray& from, const Slice& slice, DeviceArray& to, const Dims& offset) override;
  void fill(DeviceArray& array, std::uint64_t pattern) override;
  void set_texel(DeviceArray& array, Element texel) override;
  void wait_for(DeviceArray& array) override;

  // In runs.cpp.
  void submit(KernelState& kernel, Run run) override;

  // In operations.cpp.
  void operate(const Operation& operation, const Lines& lines, Element values, DeviceArray& result) override;
  void convert(const Lines& lines, DeviceArray& to) override;
  void reduce(Reduce kind, DeviceArray& values, const Call& call, DeviceArray& answer) override;

  [[nodiscard]] std::span<const std::shared_ptr<DeviceState>> peers() const override { return members_.peers(); }

  [[nodiscard]] const Members& members() const { return members_; }
  /// Split or not, as its size calls for.
  [[nodiscard]] std::shared_ptr<ArrayState> new_array(Element element, Shape shape) const;
  /// A copy of a split array's window on each member.
  Slabs replicate(DeviceArray& array, const Window& window);
  /// For an array that is about to be written whole, a part at a time.
  void forget_faults(DeviceArray& array);

 private:
  /// Calls `visit` for each slab that is in this process.
  void for_each_here(const Slabs& slabs, const std::function<void(DeviceState&, DeviceArray&)>& visit) const;

  Members members_;
  /// A device may wait for a task that was queued on another. That cannot go round in a circle, so long as one thread
  /// at a time queues all of its jobs.
  std::recursive_mutex mutex_;
};

}  // namespace kernelc::runtime
