#pragma once

#include "script/program.hpp"

namespace kernelc::lower {

inline std::vector<Diagnostic> check_overrides(const Script& script, const Entry& kernel, const Signature& signature) {
  return script::unused_constants(script.program(), kernel, signature);
}

}  // namespace kernelc::lower
