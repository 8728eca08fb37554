// How to bind and dispatch a shader. A host learns about a shader from nothing else.
//
// Every array is its elements' little-endian bytes in C order, padded to whole 32-bit words. A compute shader
// reads them from a storage buffer, whose size must be a multiple of 16 bytes. A fragment shader reads them from
// an R32UI texture, where word i is texel (i % texture_row, i / texture_row).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernelc/diagnostic.hpp"
#include "kernelc/signature.hpp"
#include "kernelc/window.hpp"

namespace kernelc {

/// No axis of a grid or an array is longer.
inline constexpr std::int64_t max_axis = std::int64_t{1} << 30;
/// No buffer, nor the region of a dispatch, has more elements, so that an address is a 32-bit integer.
inline constexpr std::int64_t max_elements = (std::int64_t{1} << 31) - 1;

using Extent = std::array<std::int64_t, 3>;  ///< x first.

/// The sizes and scalars of one run.
struct Call {
  struct Argument {
    Shape shape{};                 ///< An array's.
    std::vector<double> values{};  ///< A scalar's one value, or a vector's.
    bool varies = false;           ///< The values change from run to run, so the shader should serve others too.
    Window window{};               ///< With Signature::windows: the rows that the array's buffer holds.
  };

  Extent output{1, 1, 1};  ///< The whole grid.
  Extent origin{0, 0, 0};  ///< The region that runs; results have the region's shape.
  Extent extent{1, 1, 1};
  /// One for each of the kernel's parameters and their fields, then one for each of Signature::bound_constants, in its
  /// order.
  std::vector<Argument> arguments{};
  /// With Signature::windows: the cells that come before the region's own, in a compute shader's outputs.
  std::int64_t first_cell = 0;
};

/// A number that the host knows at each run.
struct Quantity {
  enum class Kind {
    // These come from the Call.
    scalar,  ///< Component `axis` of argument `input`; a boolean is 0 or 1.
    length,  ///< Axis `axis` of argument `input`.
    output,
    origin,
    extent,
    first_cell,
    window_rows,   ///< How many rows the window of `input` has.
    last_row,      ///< Of its stretch number `axis`, if another follows.
    rows_skipped,  ///< How many of the array's rows before that stretch are not in the window.
    // The host supplies these.
    first_invocation,  ///< Where this dispatch starts on `axis`, when a run goes out in pieces: groups × workgroup.
                       ///< For a fragment shader, axis 2 is the number of the draw.
    seed,
    run,           ///< How many runs of this kernel came before.
    zero,          ///< 0, which the driver cannot see.
    pool_offset,   ///< The word at which `input` starts in the pool.
    sample_scale,  ///< An element of `input` is its texel × sample_scale + sample_bias. NaN if there is no texel.
    sample_bias,
  };

  Kind kind = Kind::scalar;
  int input = 0;
  int axis = 0;

  auto operator<=>(const Quantity&) const = default;
};

constexpr bool comes_from_call(Quantity::Kind kind) { return kind < Quantity::Kind::first_invocation; }

struct Uniform {
  /// `two_words` is a 64-bit two's complement integer in a uvec2, low word first.
  enum class Type { i32, u32, f32, f64, two_words };

  std::string name;
  Type type = Type::i32;
  Quantity source;
  int offset = 0;  ///< In WGSL's uniform buffer, which is binding `bindings.size()`. GLSL has plain uniforms.
};

/// The shader is right only while low <= quantity <= high. Otherwise compile another, for that Call.
struct Assumption {
  Quantity quantity;
  double low = 0;
  double high = 0;
};

/// Likewise, only while `index + offset < length`. See Signature::host_recompiles.
struct Ordering {
  Quantity index;
  int offset = 0;
  Quantity length;

  bool operator==(const Ordering&) const = default;
};

/// The parameters and their fields, then the bound constants, then the tables. Quantity::input and Binding::index count
/// these.
struct Input {
  enum class Origin { parameter, field, constant, table };

  std::string name;
  Origin origin = Origin::parameter;
  ParameterType type;
  bool changed = false;         ///< The kernel changes it in place, and it is a named output.
  std::vector<std::byte> data;  ///< A table's: a large constant array of the script, which the host uploads once.
  bool is_cellwise = true;      ///< A thread reads no element but those at its own coordinates.
  int whole_bits_after = 0;     ///< Of one that is changed: as Output::whole_bits.
  bool wants_floats = false;    ///< Of one that is changed: floats suit these writes better than integers do.
};

struct Output {
  std::string name;                ///< "result", an object's field or a kernel map's part.
  Element element = Element::f32;  ///< unorm8 for a colour.
  int components = 0;              ///< The length of one more, last axis; 0 for a plain number.
  /// If set, these floats are whole numbers (or NaN) of at most 2 to this power, which the next kernel must know to
  /// keep them exact. In doubles, it says that some components are whole numbers and the others floats.
  int whole_bits = 0;

  /// The words of one cell.
  [[nodiscard]] int words() const;
};

/// Bindings are numbered by their position: a GLSL buffer's or WGSL resource's binding is that number. A GLSL texture
/// is found by `name`. An array may be bound twice. An input that the shader never reads has no binding.
struct Binding {
  enum class Kind {
    input,    ///< Read only, unless Input::changed.
    pool,     ///< The inputs in `pooled`, end to end in one array: there were more than Limits::max_bindings.
    sampled,  ///< A filtered, edge-clamped texture of one channel: 3D for three axes, else 2D.
    sampler,  ///< WGSL's one linear, edge-clamping sampler.
    output,   ///< Compute only; read and write.
    status,   ///< Compute only: `status_words` zeroed words.
    log,      ///< Compute only; see `log_layout`.
    scratch,  ///< Compute only: Reflection::scratch_bytes for each workgroup of a dispatch, with any contents.
    /// An input as an RGBA32UI texture: a buffer texture with Target::Features::buffer_textures, or with
    /// `quad_textures` a 2D one, in rows of `texture_row` texels.
    texels,
  };

  Kind kind = Kind::input;
  std::string name;
  int index = 0;  ///< Of the input or the output.
  std::vector<int> pooled;
};

/// Text with values in it that only the run knows. A shader sends the values' words, end to end.
struct Message {
  struct Piece {
    std::string text{};                  ///< Shown as it is, unless there is a value.
    std::optional<int> value{};          ///< The position of a number to show.
    std::optional<int> shown_if{};       ///< The position of one that hides the piece by being 0.
    std::optional<int> decimals{};       ///< As for `toFixed`.
    std::vector<std::string> strings{};  ///< If there are any, the value is the position of the one to show.
  };

  std::vector<Piece> pieces;
  std::vector<Uniform::Type> values;  ///< None is `two_words`. An f64 has two words, the low one first.
};

std::string to_text(const Message& message, std::span<const std::uint32_t> words);

/// A place where a run can fail, or where it logs.
struct FaultSite {
  Location location;
  std::string message;  ///< "{}" in it stands for the detail, a signed word.
  std::string help;
  std::optional<Message> own{};  ///< The kernel's own words, from `throw` or `console`. They replace `message`.
  bool is_log = false;           ///< The run goes on, and the message goes to the log binding.
};

/// The words of the status binding. A fault sets them to its site + 1, its detail, its thread's x, y and z, and the
/// further words of its message, whose first is the detail.
inline constexpr int status_words = 64;
inline constexpr int status_header_words = 5;

/// The log binding. Threads log in no set order, so a single list that fills up would keep any of their lines. Instead,
/// thread number n logs to the bucket for its count of binary digits. The early buckets, having few threads, lose none.
namespace log_layout {
inline constexpr int buckets = 33;
inline constexpr int bucket_lines = 1024;
/// First comes each bucket's count of lines, in two zeroed words, the low one first. The buckets follow.
inline constexpr int header_words = 2 * buckets;
/// A line has its site, its thread's x, y and z, and then its message's words; Reflection::log_words in all.
inline constexpr int line_header_words = 4;
}  // namespace log_layout

/// Lines of the shader that are the user's own GLSL, so that a driver's message can be placed in their file.
struct NativeCode {
  int first_line = 0;
  std::vector<Location> lines;
};

// A fragment shader draws cell i of the region at pixel (i % texture_row, i / texture_row). The outputs' words stand
// end to end, four to an RGBA32UI attachment; a lone word has an R32UI attachment, or RGBA8 with Target::rgba8. A
// shader with faults has one more RGBA32UI attachment: site + 1 (or 0) and the detail. Attachments past
// Limits::max_attachments go to further draws.
struct Reflection {
  std::vector<Input> inputs;
  /// With Signature::reduce, one element for each workgroup: "result", and for argmin and argmax also "index", the
  /// i32 position of the winning cell in the region. Workgroups cover consecutive cells, and the first NaN wins.
  std::vector<Output> outputs;
  std::vector<Binding> bindings;
  std::vector<Uniform> uniforms;
  int uniform_bytes = 0;  ///< The size of WGSL's uniform buffer; 0 if it has none.
  std::vector<Assumption> assumptions;
  std::vector<Ordering> orderings;
  std::vector<FaultSite> faults;
  int log_words = 0;  ///< Of each line in the log binding; 0 if there is none.
  std::vector<NativeCode> native_code;

  int grid_rank = 1;
  int texture_row = 0;
  /// Signature::overwrites was granted: that input has no binding, and is read through output 0's.
  bool in_place = false;

  std::array<int, 3> workgroup{1, 1, 1};
  int cells_per_group = 0;        ///< If set, workgroups count along x, and each takes this many cells of the region.
  std::int64_t fixed_groups = 0;  ///< If set, this many workgroups along x.

  std::int64_t scratch_bytes = 0;   ///< Of the scratch binding, for each workgroup.
  std::int64_t scratch_groups = 0;  ///< If set, a dispatch has at most this many workgroups.
};

/// The value of a quantity that comes from the Call.
double value_of(const Quantity& quantity, const Call& call);

bool holds(const Ordering& ordering, const Call& call);
/// Its assumptions and its orderings.
bool assumptions_hold(const Reflection& reflection, const Call& call);

/// Whether its results depend on the seed and the run's number.
bool draws_random_numbers(const Reflection& reflection);

/// The workgroups of a whole run of a compute shader. They may be dispatched in pieces, in any order.
Extent group_counts(const Reflection& reflection, const Call& call);

}  // namespace kernelc
