// Binds a job's arrays and scalars as a shader's reflection says, and runs it.
#pragma once

#include "shaders/run.hpp"

namespace kernelc::runtime {

/// `operations` is a rough count of the whole run's, from which its time is estimated.
void launch(Engine& engine, Compiled& shader, const Run& job, double operations);

}  // namespace kernelc::runtime
