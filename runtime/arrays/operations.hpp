// Checks an operation on a whole array, and queues it.
#pragma once

#include "collectives/lines.hpp"
#include "kernelc/array.hpp"
#include "kernelc/collective.hpp"

namespace kernelc::runtime {

struct Operation {
  Collective collective = Collective::sum;
  std::optional<int> axis{};                ///< With none, all the elements.
  Precision precision = Precision::single;  ///< Doubles are added as such at either, where the device has them.
  Location caller{};                        ///< For a fault.
};

/// Throws ArgumentError for an axis that the array lacks, and for an extreme of no elements.
Array apply(const Operation& operation, const Array& array);

/// Gives an array of whole numbers another element type, which must hold them all. Every handle to it sees the change.
void retype(const Array& array, Element element);

// The parts of apply() that run on the device's thread. `values` is the type of what the operation makes on its way.

DeviceArray compute(Engine& engine, const Operation& operation, const Lines& lines, Element values, Element result);
/// The fold points into `operation`, which must outlive it.
Fold fold_for(const Operation& operation, Element values);
DeviceArray means_of(Engine& engine, DeviceArray& sums, std::int64_t count, std::int64_t terms, Element result);

}  // namespace kernelc::runtime
