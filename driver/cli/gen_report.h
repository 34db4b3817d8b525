// What gen prints when it has finished.
#pragma once

#include "driver/plan/plan.h"

enum phase { PHASE_PLAN, PHASE_WRITE, PHASE_REPLACE, PHASE_CLEAN, PHASES };

struct gen_report {
    const struct plan *plan;
    const char *folder;    // NULL after a dry run
    const double *seconds; // for each phase, or NULL
    unsigned workers;
};

void gen_report_text(const struct gen_report *report);
void gen_report_json(const struct gen_report *report);
