// A roster whose libraries each stand for a file of a model. The ordinary solver then fits it,
// with each file's own sizes in place of those that a compiler would give.
#pragma once

#include "driver/plan/model.h"
#include "driver/plan/plan.h"

struct twin {
    struct model model;              // scaled
    const struct model_file **files; // for each library; NULL for begin and final
    uint32_t *libraries;             // for each file
    struct sizes *wanted;            // for each library: its file's, brought near to any targets
    struct sizes sum;                // of the model's, over the libraries
    bool has_program;                // it stands after the libraries, and has a size too
    bool program_loads_all;
};

bool twin_check(const struct spec *spec, struct error *error);

// Sets plan->twin, and counts the modules and utilities.
void twin_begin(struct plan *plan);

// Gives the libraries their needs and linkage.
void twin_describe(struct plan *plan);

// Lists the files that did not get their model's sizes.
void twin_find_misses(struct plan *plan);

// Libraries, and the program.
static inline uint32_t twin_members(const struct plan *plan)
{
    return plan->workload.count + plan->twin->has_program;
}
