// What the user asked for. Options, presets and models all become a spec.
#pragma once

#include "elfgen/base/error.h"
#include "elfgen/base/sizes.h"

// A number that was not given: the solver chooses it.
#define UNSET UINT64_MAX

// Requests past these are refused at once. docs/limits.md lists them.
#define MOST_FILES UINT64_C(100000)
#define MOST_FUNCTIONS UINT64_C(10000000) // the mean for a library
#define MOST_FUNCTIONS_IN_SET UINT64_C(500000000)
#define MOST_NAME_LENGTH UINT64_C(1000000)
#define MOST_DEPTH UINT64_C(10000)
#define MOST_BYTES UINT64_C(10000000000000)

struct spec {
    uint64_t files;             // modules and utilities together, or UNSET
    uint64_t functions;         // mean of a module, or UNSET
    uint64_t utilities;         // or UNSET: none if `files` is given
    uint64_t utility_functions; // mean of a utility, or UNSET
    uint64_t name_length;       // or UNSET
    uint64_t depth;
    uint64_t seed;
    bool extern_calls;
    bool print;
    struct sizes targets; // each may be UNSET
};

struct spec spec_defaults(void);

// Refuses values that are out of range or contradict each other, naming the option.
bool spec_check(const struct spec *spec, struct error *error);
