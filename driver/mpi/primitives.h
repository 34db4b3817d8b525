// The functions of the built-in module `_mpi`, which moves bytes. _mpi.pyi describes them.
#pragma once

#include "driver/mpi/cpython.h"

extern PyMethodDef mpi_primitives[];
