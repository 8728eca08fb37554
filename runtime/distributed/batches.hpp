// Work along the lines of a split array. It is taken in batches, each of which is copied to a buffer of its own and
// goes through the same code as a whole array does.
//
// A line that crosses slabs is cut into blocks whose size is a power of two. In the tree in which floats are added,
// such a block is a whole branch. So a sum has the same bits wherever the slabs end.
#pragma once

#include "collectives/lines.hpp"
#include "distributed/cluster.hpp"

namespace kernelc::runtime {

/// What to make of a batch, on its device's thread.
using Work = std::function<DeviceArray(Engine&, const Lines&)>;

/// Work that calls reduce_lines(). It runs later, on a copy of `fold`, so the fold must hold no pointer.
Work folding(const Fold& fold);

struct Batch {
  Lines lines;             ///< Their array is the whole one, and their sizes are the batch's.
  std::int64_t first = 0;  ///< The position of its first element.
};

/// Consecutive elements of an array, which a job is to fill.
struct Results {
  DeviceArray& array;
  std::int64_t first = 0;
  std::int64_t count = 1;
};

/// It runs on the member that has the batch's first element.
Job job_for_batch(const Members& members, const Batch& batch, const Work& work, const Results& results);

/// Has the job go on to work on a batch of one of its own arrays.
void add_work(Job& job, const Members& members, const Batch& batch, const Work& work, const Results& results);

/// For work that takes whole lines, and gives as many results for each.
void map_lines(const Members& members, const Lines& lines, const Work& work, DeviceArray& results);

/// Reduces the first axis, or all the elements, in rounds. Each round folds blocks into partial results of the type
/// `values`, which the next round reads. The last round calls `finish` in place of `fold`.
void fold_long_lines(const Cluster& cluster, const Lines& lines, const Work& fold, Element values, const Work& finish,
                     DeviceArray& results);

/// For argmin and argmax along the first axis, or among all the elements. Each part of the lines has a winner, and the
/// host chooses among those, since a place may be past what a shader can count.
class Winners {
 public:
  /// The parts start at these places on the lines.
  Winners(const Cluster& cluster, Reduce kind, Element values, std::int64_t lines, std::vector<std::int64_t> starts);

  /// Has the job find the winners of that part, which is the batch.
  void add_part(Job& job, const Batch& batch, std::int64_t part) const;
  /// Once the jobs have been performed: the place on each line.
  [[nodiscard]] std::vector<std::int64_t> places() const;

 private:
  const Members& members_;
  Reduce kind_;
  std::int64_t lines_;
  std::vector<std::int64_t> starts_;
  std::shared_ptr<ArrayState> extremes_;
  std::shared_ptr<ArrayState> places_;
};

/// The places of argmin or argmax on each line, for an array that is already stored in full.
std::vector<std::int64_t> winning_places(const Cluster& cluster, const Lines& lines, Reduce kind);

void upload_places(const Members& members, const std::vector<std::int64_t>& places, DeviceArray& to);
/// Uploads the coordinates of the cell at a position in the call's region.
void upload_coordinates(const Members& members, std::int64_t position, const Call& call, DeviceArray& to);

}  // namespace kernelc::runtime
