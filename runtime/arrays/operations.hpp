// Checks an operation on a whole array, and queues it.
#pragma once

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

}  // namespace kernelc::runtime
