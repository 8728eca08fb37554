// What a shader is compiled to. Passes test these fields, never a vendor.
#pragma once

#include <optional>
#include <string_view>

#include "kernelc/machine.hpp"

namespace kernelc {

enum class Dialect { glsl_430, glsl_400, glsl_330, glsl_es_300, wgsl };
enum class Stage { fragment, compute };

/// The loop budget of the one driver that is known to have one: llvmpipe, before Mesa 26.
inline constexpr int known_loop_budget = 65535;
/// The same driver follows 80 levels of branches and loops, and keeps a level or two for itself.
inline constexpr int known_max_nesting = 78;
/// NVIDIA's driver has 4,096 registers for a shader's local arrays and all its other values.
inline constexpr int known_array_slots = 4000;

struct Target {
  /// What the driver offers beyond its dialect.
  struct Features {
    bool fused_multiply_add = true;         ///< The dialect has fma(), and the driver rounds it once.
    bool fused_double_multiply_add = true;  ///< So it does for doubles, which a driver may emulate.
    bool exact_division = false;            ///< `/` and sqrt() are IEEE's.
    int subgroup_size = 0;                  ///< With GL_KHR_shader_subgroup_shuffle; 0 without.
    bool float_atomics = false;             ///< GL_NV_shader_atomic_float.
    bool double_atomics = false;            ///< GL_NV_shader_atomic_float64.
    bool buffer_textures = false;           ///< The host can bind any array as Binding::Kind::texels.
    bool quad_textures = false;             ///< So can a fragment shader's host, as that of an ES module does.
  };

  struct Limits {
    int texture_row = 16384;     ///< Words in a row of a packed texture: a power of two.
    int max_bindings = 16;       ///< Storage buffers, or a fragment shader's textures.
    int max_attachments = 8;     ///< In one draw.
    int max_invocations = 1024;  ///< In a workgroup.
    int shared_bytes = 32768;
    int promised_local_bytes = 0;  ///< Variables that take more together may be rejected; 0 if nothing says so.
  };

  /// The driver's faults whose cures cost time or refuse kernels; a cheap cure has no field, and every driver gets it.
  /// They follow from the driver alone, never from `machine`. passes/quirks/quirks.hpp lists the cures.
  struct Quirks {
    int loop_budget = 0;         ///< It cuts an invocation's loops short after so many turns in all; 0 if never.
    bool may_cut_loops = false;  ///< Nothing has probed the driver, so it may have the known budget.
    int max_nesting = 0;         ///< It ignores the conditions of branches that nest deeper; 0 if it ignores none.
    int max_private_array = 0;   ///< It is slow to compile a longer local array; 0 if length does not matter.
    int local_array_slots = 0;   ///< It rejects local arrays with more elements in all; 0 if it takes any.
    bool steps_counters_early = false;  ///< It may step a loop's counter before an access that the counter indexes.
    bool reuses_stale_reads = false;    ///< After a loop, it may reuse a read that only some lanes made.
    bool moves_reads_past_barriers = false;  ///< It may read shared memory after a barrier, and not before.
    bool mixes_zeros = false;                ///< Its min(), max() and algebra take 0 and -0 for the same.
    bool runs_padding_lanes = false;         ///< It also runs the lanes that pad a workgroup's last SIMD vector.
    bool keeps_short_loops = false;          ///< It unrolls no loop, and each turn is costly.
    /// Every driver takes a constant 0 × NaN for 0. This one does so in `precise` code with zeros that its algebra
    /// finds.
    bool folds_derived_constants = false;
    bool misfolds_conversions = true;  ///< It folds a negation into a double's conversion, and cannot assemble that.
  };

  Dialect dialect = Dialect::glsl_400;
  Stage stage = Stage::fragment;
  bool rgba8 = false;        ///< A fragment's one word leaves as four colour bytes, lowest first.
  bool is_for_page = false;  ///< A browser will run the shader, on any driver. Messages then say so.
  Features features;
  Limits limits;
  Quirks quirks;
  Machine machine;
  LayoutPolicy layouts;

  [[nodiscard]] bool has_doubles() const { return dialect == Dialect::glsl_430 || dialect == Dialect::glsl_400; }
  [[nodiscard]] bool has_precise() const { return has_doubles(); }
};

/// The lines that a GLSL shader starts with, without the last line's end.
std::string_view glsl_preamble(Dialect dialect);

/// The fixed target of `--target fragment`, `compute`, `webgl2` or `wgsl`.
std::optional<Target> target_named(std::string_view name);

}  // namespace kernelc
