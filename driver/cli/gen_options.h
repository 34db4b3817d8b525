// gen's command line.
#pragma once

#include "driver/plan/spec.h"

struct gen_options {
    struct spec spec;
    uint64_t preset; // or UNSET
    const char *folder;
    uint64_t workers;
    bool dry_run, json, time, help;
};

// Unless help was asked for, the result is complete and its spec is checked.
bool gen_options_parse(struct gen_options *options, char *const *words, struct error *error);

void gen_options_explain(void);
