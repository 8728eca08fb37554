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

/// A vector is at most this long, and so is the last axis that a ParameterType states.
inline constexpr int max_short_axis = 16;
/// An array that a thread returns is at most this long, as is any other whose elements are all listed.
inline constexpr int max_components = 64;
/// The elements that a growing array has room for, where the kernel's text sets no bound.
inline constexpr int default_capacity = 128;
/// A constant array with more elements is bound like an input.
inline constexpr int max_inline_constant = 64;

/// The names of a table's columns, for an array that has its cells by position.
struct TableHeader {
  struct Column {
    std::string name;
    bool is_number = true;  ///< Its position gives what its name does, as it would not for text or booleans.

    bool operator==(const Column&) const = default;
  };

  std::vector<Column> columns{};  ///< None, unless the array is such a table.
  int row_axes = 1;               ///< How many indices choose a row: 0 if the array is one row.

  bool operator==(const TableHeader&) const = default;
};

struct ParameterType {
  enum class Kind {
    scalar,
    vector,  ///< `last_axis` scalars, passed as uniforms and read as an array.
    array,
    absent,  ///< Not given: the parameter takes its default.
    null,
    object,    ///< With `rank` axes, an array of objects. Each of its fields then starts with those axes too.
    unusable,  ///< A field that no kernel can read, for the reason in `strings`.
  };
  /// A field is one more parameter, after the kernel's own.
  struct Field {
    std::string key;
    int parameter = 0;
    /// Where only some of an array's objects have it: a u8 array that is 1 for undefined, 2 for null, and else 0.
    std::optional<int> absences{};
    bool is_optional = false;  ///< Where it is undefined, the object has no such key.

    bool operator==(const Field&) const = default;
  };

  Kind kind = Kind::scalar;
  ScalarType scalar = ScalarType::real;  ///< Of a scalar or a vector.
  Element element = Element::f32;        ///< Of an array.
  int rank = 0;                          ///< Of an array: 1 to 4.
  /// A vector's length. For an array, the last axis where no Call gives it; 0 if unknown.
  int last_axis = 0;
  int whole_bits = 0;  ///< Of an array that a kernel made: its Output::whole_bits.
  /// Of an array of integers that is changed: kernelc chose that type for ordinary numbers, so a write that would wrap
  /// or truncate fails the run.
  bool is_plain = false;
  Indexing indexing = Indexing::javascript;  ///< Of an array.
  Booleans booleans = Booleans::none;        ///< Of an array.
  /// Of an array: the JavaScript class of its rows, such as "Uint8Array", whose `map` and `sort` differ from Array's.
  std::string typed_array{};
  std::vector<std::string> strings{};  ///< If there are any, each number is the position of one of them.
  std::vector<Field> fields{};         ///< Of an object.
  bool has_one_order = true;           ///< Of an array of objects: each has its keys in the order of `fields`.
  /// Of an object from a file: to read a field that it lacks is an error. Any `strings` say why it has no array form.
  bool is_table = false;
  /// Of an array: a parameter that has the same data in another form, which is a table's columns by name or a grey
  /// picture's one channel. A kernel gets that form if its text needs it.
  std::optional<int> other_form{};
  TableHeader header{};                ///< Of an array. Without an `other_form`, a name stands for its position.
  std::vector<std::string> caveats{};  ///< Of an array: warnings for a kernel that reads it.

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> keys;
    keys.reserve(fields.size());
    for (const Field& field : fields) keys.push_back(field.key);
    return keys;
  }

  /// For when the parameters that its fields name have moved this far.
  void shift_fields(int distance) {
    for (Field& field : fields) {
      field.parameter += distance;
      if (field.absences) *field.absences += distance;
    }
    if (other_form) *other_form += distance;
  }

  bool operator==(const ParameterType&) const = default;
};

struct Signature {
  /// One for each parameter, and then for each field of those that are objects. One that is missing is a float, or an
  /// array of floats whose rank follows from its use.
  std::vector<std::optional<ParameterType>> parameters{};
  Constants constants{};                                   ///< They override the script's.
  std::map<std::string, ParameterType> bound_constants{};  ///< Constant arrays that the host binds like inputs.
  std::map<std::string, TableHeader> constant_headers{};   ///< Of the constants, of either kind, that are tables.
  int grid_rank = 0;      ///< 1 to 3; 0 takes the script's, or as many axes as the kernel uses.
  bool regional = false;  ///< A run may cover one region of the grid.
  /// By default the precision's float, unless that could round a whole number. An integer type wraps the value as its
  /// typed array does, and the shader stores it in a whole word. Not f16 or unorm8.
  std::optional<Element> result{};
  std::map<std::string, Element> results{};  ///< The same for single outputs, by name. They override `result`.
  std::vector<std::string> float_outputs{};  ///< Outputs that are f32 even where that rounds a whole number.
  Precision precision = Precision::single;
  Bounds bounds = Bounds::nan;
  std::optional<Reduce> reduce{};   ///< Fuses the first step of a reduction in. Needs a compute stage.
  std::optional<int> positions{};   ///< For argmin and argmax, an i32 parameter that has each cell's position.
  std::optional<int> overwrites{};  ///< The parameter whose array the caller would like to receive the result.
  std::uint32_t turn_limit = 0;     ///< A thread that runs more loop turns fails the run; 0 is no limit.
  int capacity = default_capacity;
  bool traps_nan = false;  ///< The operation that makes a NaN fails the run.
  /// The host compiles again for a call that the shader does not serve, and checks Reflection::orderings too. So the
  /// shader may assume more about the call that it is compiled for.
  bool host_recompiles = false;
  /// If set, the shader runs the pieces of a split run, and must be `regional`. For each of a Call's arguments, this
  /// has the most stretches in its window, or 0 if the whole array is bound. The Request needs `tuned_for`, for one
  /// piece.
  std::optional<std::vector<int>> windows{};

  /// The type that is asked for an output, if any.
  [[nodiscard]] std::optional<Element> result_of(const std::string& output) const {
    const auto own = results.find(output);
    return own != results.end() ? own->second : result;
  }
};

}  // namespace kernelc
