#pragma once

#include "script/builtins.hpp"
