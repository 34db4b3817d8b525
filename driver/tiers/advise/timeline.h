// The sum of some usages over time. Processes have clocks of their own, so the peak is the sum of
// their peaks: it holds however they run against each other.
#pragma once

#include "driver/tiers/advise/problem.h"

struct timeline {
    struct peak_tree *trees; // one for each process
    size_t processes;
    uint64_t peak;
};

struct timeline timeline_new(const struct problem *problem);
void timeline_free(struct timeline *timeline);

void timeline_add(struct timeline *timeline, const struct usage *usage);
void timeline_remove(struct timeline *timeline, const struct usage *usage);

// Adds it, unless the peak would then pass `capacity`.
bool timeline_fit(struct timeline *timeline, const struct usage *usage, uint64_t capacity);

// For each process, a slot in which it peaks. To be freed.
uint32_t *timeline_busiest(const struct timeline *timeline);

// The amount in those slots.
uint64_t usage_in(const struct usage *usage, const uint32_t *slots);
