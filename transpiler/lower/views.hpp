// An array whose elements are computed where they are read, so that a chain of methods is one loop:
//
//   before: row.map(square).filter(isSmall).reduce(add, 0)
//   after:  for (i...) { v = square(row[i]); if (isSmall(v)) total = add(total, v) }
//
// JavaScript computes them all at once. Nothing can tell the difference while the computation has no effect, what it
// reads stays the same, and nothing writes to the array. Where one of those fails, the view learns `copied`, and in the
// next round it is an ordinary array.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

struct LazyArray {
  /// Its length, and the element at an index. A filter's, and that of any view of one, is found only by walking.
  std::optional<Expr> length;
  std::function<Value(const Expr& index)> element;

  /// Otherwise, it has the elements of this array that `keeps` lets through, as `convert` changes them.
  Value source;
  std::function<Expr(Value element, const Expr& index)> keeps;
  std::function<Value(Value element, const Expr& index)> convert;

  Expr most;  ///< A bound on its length.
  const TypedArray* species = nullptr;
  /// It is only a way to walk its source, which it follows as that changes. JavaScript's iterators are such.
  bool is_iterator = false;

  Site site;
  int since = 0;  ///< When it was made.
  bool is_watched = true;
  int uses = 0;
  int open_walks = 0;  ///< The loops around the present use that go through it once.
};

/// A bound on the length of any array.
Expr most_elements(Memory& memory, const Value& array, Span span);
/// Gives a view that converts or filters its source the length and the elements that follow from that.
LazyArray follow_source(Memory& memory, LazyArray view, Span span);
/// Whether an element can be had without walking the array.
bool is_indexed(const Value& array);

}  // namespace kernelc::lower
