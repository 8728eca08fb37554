// What the command line gives a kernel: the values of --arg and --const.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernelc/host_array.hpp"
#include "kernelc/script.hpp"
#include "options.hpp"

namespace kernelc::command {

/// A number, a boolean or an object is a Constant.
using Value = std::variant<Constant, HostArray>;

/// Reads or makes the value of one --arg.
Value load_argument(const Assignment& given, const Options& options);

/// The same for --const, whose JSON may also hold objects.
Value load_constant(const Assignment& given, const Options& options);

/// A number is whole if its value is.
Argument to_argument(const Constant& scalar);

/// What --arg-type says for this name.
std::optional<Element> element_asked_for(const std::string& name, const Options& options);

/// The shape in "random:ROWS,COLUMNS"; nothing for any other text.
std::optional<Shape> random_shape(const std::string& text);

/// Throws Error unless one of the entries has this parameter. `flag` stands in the message.
void require_parameter(const std::vector<Entry>& entries, const std::string& name, const std::string& flag);

}  // namespace kernelc::command
