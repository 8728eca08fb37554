// How a message names an option. The library says which one it means, and the reader gets it in their own terms.
#pragma once

#include <string>
#include <string_view>

namespace kernelc {

/// Who reads the messages.
enum class FrontEnd { cpp, command };

/// For the whole process, which has one kind of reader. Call it before anything else; the default is `cpp`.
void set_front_end(FrontEnd front_end);

/// What a message can ask its reader to set. The comments give the parts that spell() takes.
enum class Setting {
  kernel,
  constant,        ///< name
  argument_type,   ///< name, element
  argument_shape,  ///< name, and a shape such as "[][4]"
  shapes,          ///< The grid and the arguments' shapes, for a compile with no run.
  grid,
  kernel_grid,  ///< kernel
  result_type,  ///< element
  double_precision,
  double_data,  ///< The same, where a file must be read for it too.
  bounds,
  turn_limit,
  rgba8,
  compute_backend,
  compute_target,
};

/// "--precision double" for the command, and "KernelOptions::precision = Precision::double_" in C++.
std::string spell(Setting setting, std::string_view first = {}, std::string_view second = {});

}  // namespace kernelc
