// The built-in modules `mpi` and `_record`, written in Python, and `_mpi` beneath them.
#pragma once

#include "driver/mpi/runtime.h"

extern const struct builtin_module mpi_modules[];
