// The files installed with the program. They are found from its own path, so a prefix can move.
#pragma once

#include "pyglue/interpreter.h"

struct installation {
    char *runtime; // path of the run-time library
    struct interpreter python;
};

// Call installation_free whatever the result.
bool installation_load(struct installation *installation, struct error *error);
void installation_free(struct installation *installation);
