// How a message names an option. The library says which one would help, as data, and each front end (the C++ API, the
// command, a binding) words that in its own terms.
#pragma once

#include <string>
#include <string_view>

namespace kernelc {

/// What a message can ask its reader to set. The comments give the parts of its Remedy.
enum class Setting {
  kernel,
  constant,        ///< name
  argument_type,   ///< name, element
  argument_shape,  ///< name, and a shape such as "[][4]"
  parameter_type,  ///< name, and a whole type such as "f32"
  bound_constants,
  shapes,  ///< The grid and the arguments' shapes, for a compile with no run.
  grid,
  kernel_grid,  ///< kernel
  result_type,  ///< element
  double_precision,
  double_data,  ///< The same, where a file must be read for it too.
  bounds,
  turn_limit,
  capacity,
  rgba8,
  compute_backend,
  compute_target,
};

/// A setting that would help, and with what value.
struct Remedy {
  Setting setting{};
  std::string_view first;
  std::string_view second;
};

/// Gives a front end's words for a remedy, to stand inside a sentence. Any thread may call it.
using Wording = std::string (*)(const Remedy& remedy);

/// The default: "KernelOptions::precision = Precision::double_".
std::string cpp_wording(const Remedy& remedy);

/// For the whole process, which has one kind of reader. Call it before anything else.
void set_wording(Wording wording);

/// The remedy, in the reader's terms.
std::string spell(Setting setting, std::string_view first = {}, std::string_view second = {});

/// The help for an array whose element type cannot take a kernel's writes.
std::string suggest_element(std::string_view array, std::string_view element);

}  // namespace kernelc
