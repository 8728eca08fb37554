// What a kernel is compiled for. Sizes and scalars' values are no part of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernelc/constant.hpp"
#include "kernelc/element.hpp"

namespace kernelc {

enum class Precision { single, double_ };
enum class Bounds { nan, zero, clamp, error };
enum class Reduce { sum, min, max, argmin, argmax };

/// `real` is a float of the precision in use. `i53` is any whole number that JavaScript holds exactly.
enum class ScalarType { boolean, real, i32, u32, i53 };

/// A last axis up to this long can be used as a whole, as in `return rows[y]`.
inline constexpr int max_short_axis = 16;
/// A constant array with more elements is bound like an input.
inline constexpr int max_inline_constant = 64;

struct ParameterType {
  enum class Kind {
    scalar,
    vector,  ///< `last_axis` scalars, passed as uniforms and read as an array.
    array,
    absent,  ///< Not given: the parameter takes its default.
  };

  Kind kind = Kind::scalar;
  ScalarType scalar = ScalarType::real;  ///< Of a scalar or a vector.
  Element element = Element::f32;        ///< Of an array.
  int rank = 0;                          ///< Of an array: 1 to 4.
  /// A vector's length. For an array, the last axis where no Call gives it; 0 if unknown.
  int last_axis = 0;
  int whole_bits = 0;                        ///< Of an array that a kernel made: its Output::whole_bits.
  Indexing indexing = Indexing::javascript;  ///< Of an array.
  Booleans booleans = Booleans::none;        ///< Of an array.

  bool operator==(const ParameterType&) const = default;
};

struct Signature {
  /// One for each parameter. One that is missing is a float, or an array of floats whose rank follows from its use.
  std::vector<std::optional<ParameterType>> parameters{};
  Constants constants{};                                   ///< They override the script's.
  std::map<std::string, ParameterType> bound_constants{};  ///< Constant arrays that the host binds like inputs.
  int grid_rank = 0;      ///< 1 to 3; 0 takes the script's, or as many axes as the kernel uses.
  bool regional = false;  ///< A run may cover one region of the grid.
  /// By default the precision's float, unless that could round a whole number. An integer type wraps the value as its
  /// typed array does, and the shader stores it in a whole word. Not f16 or unorm8.
  std::optional<Element> result{};
  std::vector<std::string> float_outputs{};  ///< Outputs that are f32 even where that rounds a whole number.
  Precision precision = Precision::single;
  Bounds bounds = Bounds::nan;
  std::optional<Reduce> reduce{};   ///< Fuses the first step of a reduction in. Needs a compute stage.
  std::optional<int> positions{};   ///< For argmin and argmax, an i32 parameter that has each cell's position.
  std::optional<int> overwrites{};  ///< The parameter whose array the caller would like to receive the result.
  std::uint32_t turn_limit = 0;     ///< A thread that runs more loop turns fails the run; 0 is no limit.
  /// The host compiles again for a call that the shader does not serve, and checks Reflection::orderings too. So the
  /// shader may assume more about the call that it is compiled for.
  bool host_recompiles = false;
};

}  // namespace kernelc
