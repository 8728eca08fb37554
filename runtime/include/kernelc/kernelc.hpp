// The whole C++ API.
#pragma once

#include "kernelc/argument.hpp"
#include "kernelc/array.hpp"
#include "kernelc/device.hpp"
#include "kernelc/errors.hpp"
#include "kernelc/export.hpp"
#include "kernelc/formats.hpp"
#include "kernelc/grid.hpp"
#include "kernelc/host_array.hpp"
#include "kernelc/kernel.hpp"
#include "kernelc/npy_blocks.hpp"
#include "kernelc/ranks.hpp"
#include "kernelc/stepping.hpp"
