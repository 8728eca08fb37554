// The IR's operations, and one table that describes them for lowering, folding, the text form and the printers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace kernelc::ir {

/// Each has JavaScript's meaning until the builtins pass, and the GPU's own after it.
enum class Op : std::uint8_t {
  // clang-format off
  constant,  // Expr::value
  any,       // a value that nothing reads
  load,      // Expr::variable, with one index for each of its axes
  call,      // Expr::callee
  native,    // the user's own GLSL function number Expr::value
  atomic,    // the Atomic in Expr::value, on Expr::variable: index..., operand...
  sample,    // Expr::variable, filtered: coordinate..., x first
  array,     // a whole array's elements, as the value of an assignment
  fill,      // likewise, all the same
  vector, lane,  // lane number Expr::value

  negate, add, subtract, multiply, divide, remainder, power, fma,
  floor_divide, ceil_divide, trunc_divide,
  bit_not, bit_and, bit_or, bit_xor, shift_left, shift_right, shift_right_unsigned, imul, clz32,
  less, less_equal, greater, greater_equal, equal, not_equal,
  not_, and_, or_, select,
  truthy, is_nan, is_finite, is_integer,

  convert,   // keeps the value, or between i32 and u32 the bits
  bitcast,
  to_int32,  // x | 0
  to_index,  // truncates; NaN gives -1, and what is too large stays outside every array
  opaque,    // keeps the value, but no pass or driver may learn more of it than Expr::fact says

  abs, sign, min, max, floor, ceil, round, trunc, fround,
  sqrt, inverse_sqrt, cbrt, hypot, exp, exp2, expm1, log, log2, log10, log1p,
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh,
  random,      // draw, thread x, y, z
  pack_color,  // red, green, blue, alpha

  double_bits, bits_double,  // between a number and the two words of the double that it equals
  unpack,                    // one of a word's narrow elements, of the Element in Expr::value: word, place
  unpack_halves,             // a word's two f16s, as a vector
  texel,                     // of Expr::variable: column, row; or a buffer texture's index
  shuffle_xor,               // value, lane mask
  any_cell,                  // true if the operand is true for any cell of a block
  // clang-format on
};

/// The order above means nothing, so comparing by it does not compile. Ask for a trait instead.
bool operator<(Op, Op) = delete;
bool operator<=(Op, Op) = delete;
bool operator>(Op, Op) = delete;
bool operator>=(Op, Op) = delete;

/// `Atomics` has all but the last three. A fence makes the thread's earlier atomics seen before its later ones.
enum class Atomic : std::uint8_t {
  add,
  sub,
  and_,
  or_,
  xor_,
  exchange,
  compare_exchange,
  load,
  store,
  min,
  max,
  fence
};

/// The operation that an atomic applies to its cell, if any number of them give one answer in every order.
std::optional<Op> commuting_operation(Atomic kind);

/// `wide` arithmetic has this as its Expr::value when nothing reads the low bits of its result. Past 2^53 it then
/// rounds, and does not fail the run.
inline constexpr double may_round = 1;

inline constexpr int variadic = -1;

/// What a pass may ask of an operation.
namespace trait {
enum : std::uint32_t {
  structural = 1U << 0,      ///< Names, gathers or takes apart values, and computes nothing itself.
  in_math = 1U << 1,         ///< `Math` has it, under the same name.
  one_type = 1U << 2,        ///< Its operands have its result's type.
  modular = 1U << 3,         ///< The result's low bits depend only on the operands' low bits, so a word may wrap.
  basic = 1U << 4,           ///< + - * / and fma, which round a float once, and which a driver may regroup.
  division = 1U << 5,        ///< Its second operand is a divisor.
  whole_quotient = 1U << 6,  ///< A division and a rounding in one.
  rounding = 1U << 7,        ///< To a whole number.
  bitwise = 1U << 8,         ///< Reads its operands as 32-bit words.
  comparison = 1U << 9,
  predicate = 1U << 10,    ///< Gives a boolean of one number.
  lazy = 1U << 11,         ///< Evaluates its later operands only if it needs them.
  approximate = 1U << 12,  ///< A GPU's own may be a few bits off.
  trigonometric = 1U << 13,
  exponential = 1U << 14,  ///< Made from exp2 or log2.
  costly = 1U << 15,       ///< Becomes a routine of dozens of instructions.
};
}  // namespace trait

struct OpInfo {
  Op op;
  std::string_view name;      ///< In the text form.
  int arity;                  ///< Or `variadic`.
  std::string_view spelling;  ///< The operator or function in GLSL; empty if a pass must rewrite it.
  std::uint32_t traits = 0;
  double (*fold)(double, double) = nullptr;  ///< JavaScript's answer, for one or two operands.
};

const OpInfo& info(Op op);
std::span<const OpInfo> all_ops();

/// Whether the operation has any of these traits.
inline bool has(Op op, std::uint32_t traits) { return (info(op).traits & traits) != 0; }

inline bool is_comparison(Op op) { return has(op, trait::comparison); }
inline bool is_bit_operator(Op op) { return has(op, trait::bitwise); }
inline bool is_rounding(Op op) { return has(op, trait::rounding); }
inline bool is_whole_quotient(Op op) { return has(op, trait::whole_quotient); }
inline bool is_sum(Op op) { return op == Op::add || op == Op::subtract; }
inline bool is_lazy(Op op) { return has(op, trait::lazy); }
inline bool gives_boolean(Op op) { return has(op, trait::comparison | trait::predicate); }

/// The comparison that holds when this one fails, NaN aside.
Op opposite(Op comparison);
/// The same comparison with its operands swapped.
Op mirrored(Op comparison);
/// The rounding that a whole quotient applies.
Op rounding_of(Op whole_quotient);

/// JavaScript's `x | 0`.
std::int32_t to_int32(double x);

}  // namespace kernelc::ir
