// A loop such as `for (i = starts[x]; i < starts[x + 1]; i++)` has no constant number of turns, but that number is
// known when the loop starts. So a faster loop can take as many of the turns as suit it. The loop itself follows, and
// finishes whatever is left, so the faster one need not deal with fractions, NaN or the last few turns.
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

/// A loop that ends only when its counter reaches a fixed bound, and that steps the counter by one as each turn ends.
struct Ranged {
  Variable* counter;
  Expr test;  ///< The counter, perhaps converted, `<` or `<=` the bound.

  [[nodiscard]] bool is_narrow() const { return counter->type == Type::i32 && test.args[0].type == Type::i32; }
};

/// Gives nothing for a loop with no place in the source, which only finishes another's turns.
std::optional<Ranged> as_ranged(const Stmt& loop);

/// Adds code that gives the turns of such a loop, as an i32. It gives 0 unless the counter is whole, and both it and
/// the bound are from 0 to about a billion.
Expr count_turns(Builder& code, const Stmt& loop);

/// Adds a copy of one turn, with its step.
void add_whole_turn(Builder& code, Stmt loop);

/// A count that comes from data may be too large for a word, or a float, and so its loop and its indices are in floats
/// or doubles. This tests once that they are small and whole.
///
///   before: loop k < n { sum += a[to_index(start + k)] }
///   after:  loop count < stop { sum += a[small_start + count] }; the loop itself
void narrow_ranged_loops(Module& module, Block& code);

/// Writes out several turns, within `budget` operations, so that their reads are in flight together.
///
///   before: loop i < end { body }
///   after:  left = end - i; loop left >= 4 { body; body; body; body; left -= 4 }; the loop itself
void unroll_ranged_loops(Module& module, Block& code, int budget);

}  // namespace kernelc::passes
