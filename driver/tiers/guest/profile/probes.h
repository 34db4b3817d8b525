// A page's mark does not tell a store from a load, so a few lines of each region are watched.
#pragma once

#include <stddef.h>
#include <stdint.h>

// For each of the first `count` regions that was touched: the share of its lines that has changed.
// Reading marks the pages, so it comes just before the marks are cleared.
void probes_compare(const uint64_t *touched, float *changed_share, size_t count);
