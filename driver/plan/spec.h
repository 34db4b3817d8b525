// What the user asked for. Options, presets and models all become a spec.
#pragma once

#include "driver/plan/field.h"
#include "elfgen/base/sizes.h"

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
    bool static_executable, big_executables, objects;
    bool free_threaded; // follows from the interpreter, and so has no row
};

// A row for each member. A new member needs a row and a default, and nothing else, to be an option.
extern const struct field spec_fields[];

struct spec spec_defaults(void);

bool spec_has_targets(const struct spec *spec);

enum preset { PRESET_LLNL, PRESET_PYNAMIC, PRESET_NERSC };
extern const char *const preset_names[]; // ends with NULL

struct spec spec_preset(enum preset preset);

// Refuses values that are out of range or contradict each other, naming the option.
bool spec_check(const struct spec *spec, struct error *error);
