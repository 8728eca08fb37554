// Turns the command line into a Request, for the subcommands that use the transpiler alone.
#pragma once

#include <map>
#include <string>

#include "kernelc/transpiler.hpp"
#include "options.hpp"

namespace kernelc::command {

/// What one --arg or --const says: a type, and perhaps its sizes or its value.
struct Described {
  ParameterType type;
  std::optional<Call::Argument> known;
};

class RequestBuilder {
 public:
  /// Reads the files that the flags name, once for all of a script's kernels.
  RequestBuilder(const Options& options, const std::string& default_target);

  [[nodiscard]] Request build(const Script& script, const Entry& kernel) const;

 private:
  [[nodiscard]] Signature signature(const Entry& kernel) const;
  [[nodiscard]] std::optional<Call> call(const Script& script, const Entry& kernel, Signature& signature) const;

  const Options& options_;
  Target target_;
  std::map<std::string, Described> arguments_;
  Constants constants_;
  std::map<std::string, Described> bound_constants_;
};

/// The type as --arg spells it: "i32", "u8[][]", "unorm8[][][4]".
std::string spell(const ParameterType& type);

}  // namespace kernelc::command
