// Operations along one axis of an array, on the device's thread. Each is a plan of dispatches, with scratch arrays
// between them. Long rows go to block shaders where the device has workgroups. All else goes to the kernels of
// library.js, which only gather, and which give the same bits.
#pragma once

#include "collectives/library.hpp"

namespace kernelc::runtime {

/// An array, seen as having the shape [outer, length, step]. A line runs along the middle axis.
struct Lines {
  [[nodiscard]] std::int64_t count() const { return outer * step; }
  /// The same lines in an array that was made from these, and that has `other_length` elements on each.
  [[nodiscard]] Lines in(DeviceArray& other, std::int64_t other_length) const {
    return {&other, outer, other_length, step};
  }
  [[nodiscard]] Operand values() const {
    Operand operand(*array);
    operand.type.whole_bits = whole_bits;
    return operand;
  }

  DeviceArray* array = nullptr;
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t step = 1;
  int whole_bits = 0;  ///< Of floats that are known to be whole; see Output::whole_bits.
};

/// How to add or compare.
struct Fold {
  Reduce kind = Reduce::sum;
  Element result = Element::f32;  ///< Of a sum or an extreme. An i32 sum wraps.
  /// If set, a sum of whole numbers fails the run at this place where it would otherwise round.
  const Location* must_be_exact = nullptr;
};

/// One value for each line; for argmin and argmax, an i32 place on it. No line may be empty.
DeviceArray reduce_lines(Engine& engine, const Lines& lines, const Fold& fold);

// These take rows: lines whose step is 1.

/// Without `includes_own`, each is the total of the elements before it.
DeviceArray running_totals(Engine& engine, const Lines& rows, const Fold& fold, bool includes_own = true);
/// Stable and ascending, with NaN last. The elements have 4 or 8 bytes.
DeviceArray sort_rows(Engine& engine, const Lines& rows);
/// The i32 places from which a sort takes each element.
DeviceArray argsort_rows(Engine& engine, const Lines& rows);

// What those share.

/// The elements that a thread of a gathering kernel folds.
inline constexpr int chunk_size = 16;

/// Whether the lines are rows that can keep a workgroup busy.
bool suits_workgroups(const Engine& engine, const Lines& lines);

/// Whether a sum of so many of the elements might round, and must then fail.
bool needs_check(const Lines& lines, const Fold& fold, std::int64_t terms);

/// The size of the blocks, at most `most`, in which workgroups are to fold the lines. `chunk_size` if they cannot.
int block_size(const Engine& engine, const Lines& lines, const Fold& fold, int most);

/// A value for each block of each line, as reduce_lines() gives for a whole one.
DeviceArray fold_blocks(Engine& engine, const Lines& lines, const Fold& fold, int block);

/// The first two arguments of a kernel that compares elements, and the precision that it needs.
struct Comparable {
  Comparable(const Engine& engine, const Lines& lines);

  Operand order;
  Operand values;
  Precision precision = Precision::single;
};

/// The elements at `count` places on each line, bit for bit. They have 4 or 8 bytes.
DeviceArray take(Engine& engine, const Lines& lines, DeviceArray& places, std::int64_t count);

}  // namespace kernelc::runtime
