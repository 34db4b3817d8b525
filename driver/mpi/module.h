// The built-in modules `mpi`, written in Python, and `_mpi` beneath it.
#pragma once

#include "driver/mpi/runtime.h"

extern const struct builtin_module mpi_modules[];
