// What the command line gives a kernel: its source files, and the values or types of --arg and --const.
#pragma once

#include <filesystem>
#include <variant>

#include "command_line.hpp"

namespace kernelc::command {

struct Sources {
  Script script;
  std::vector<std::filesystem::path> files;  ///< Those given, their imports, and the scripts of their pages.
};

Sources load_sources(const Options& options);

/// A scalar, and anything with an object in it, is a Constant.
using Data = std::variant<Constant, HostArray>;

/// Reads or makes the value of one --arg or --const. A constant array is a Constant too if it is short.
Data load_data(const Assignment& given, const Options& options, bool is_constant);

/// The shape in "random:ROWS,COLUMNS"; nothing for any other text.
std::optional<Shape> random_shape(const std::string& text);

/// Throws Error unless one of the entries has this parameter. `flag` stands in the message.
void require_parameter(const std::vector<Entry>& entries, const std::string& name, const std::string& flag);

/// The grid that --size or else the script gives a kernel; empty if neither does.
Shape given_grid(const Entry& kernel, const Options& options);

/// For the subcommands that use the transpiler alone: a request for each entry, which for a pipeline is empty.
std::vector<Request> requests_for(const Script& script, const std::vector<Entry>& entries, const Options& options);

}  // namespace kernelc::command
