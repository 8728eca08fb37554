// What the command line gives a kernel: its source files, and the values or types of --arg and --const.
#pragma once

#include <filesystem>
#include <variant>

#include "blocks.hpp"

namespace kernelc::command {

struct Sources {
  Script script;
  std::vector<std::filesystem::path> files;  ///< Those given, their imports, and the scripts of their pages.
};

Sources load_sources(const Options& options);

/// A scalar, and JSON with an object in it, is a Constant. A file with names, text or a second form gives Columns.
/// Only an argument may be in Blocks.
using Data = std::variant<Constant, HostArray, Columns, Blocks>;

Argument upload(const Data& data, const Device& device, Precision precision);
ConstantValue as_constant(const Data& data);

/// The values of --arg and --const, by name.
struct LoadedData {
  std::map<std::string, Data> arguments;
  std::map<std::string, Data> constants;       ///< One is never Columns, and is a Constant if it is short.
  std::map<std::string, TableHeader> headers;  ///< Of the constants that are tables.

  /// Reads or makes the value of one flag.
  const Data& load(const Assignment& given, const Options& options, bool is_constant);
};

/// PATH[:FIELD], where the path "-" is standard input.
struct DataFile {
  std::string path;
  std::string field{};  ///< One column or array of it; empty for all.
};

std::optional<DataFile> data_file(const std::string& text);

/// What "random:SHAPE" or "zeros:SHAPE" asks for.
struct Generated {
  bool is_random = false;
  Element element = Element::f32;
  Shape shape;
};

std::optional<Generated> generated(const Assignment& given, const Options& options);

/// Throws Error unless one of the entries has this parameter. `flag` stands in the message.
void require_parameter(const std::vector<Entry>& entries, const std::string& name, const std::string& flag);

/// The grid that --size or else the script gives a kernel; empty if neither does.
Shape given_grid(const Entry& kernel, const Options& options);

/// How a kernel uses such data, and what it gives.
Usage usage_with(const Script& script, const Entry& kernel, const LoadedData& data, const Options& options);

/// For the subcommands that use the transpiler alone: a request for each entry, which for a pipeline is empty.
std::vector<Request> requests_for(const Script& script, const std::vector<Entry>& entries, const Options& options);

}  // namespace kernelc::command
