// The objects of --heap: their sizes, lifetimes and accesses, and the checksum that they give.
#pragma once

#include "driver/plan/plan.h"

// Gives each module its objects, if the spec asks for a heap.
void heap_describe(struct plan *plan);

bool heap_check(const struct plan *plan, struct error *error);

// What a module's heap function returns in the last step.
uint32_t heap_checksum(const struct library *module, uint32_t steps);
