// A constant that the caller gives under a wrong name would leave the script's own value in force, in silence.
#pragma once

#include <vector>

#include "kernelc/script.hpp"
#include "kernelc/signature.hpp"

namespace kernelc::lower {

/// A warning for each of the signature's constants whose name stands nowhere in the script's files.
std::vector<Diagnostic> check_overrides(const Script& script, const Entry& kernel, const Signature& signature);

}  // namespace kernelc::lower
