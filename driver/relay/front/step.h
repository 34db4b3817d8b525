// One job, run through a session's servers if they can be had, and without them if not.
#pragma once

#include "driver/relay/front/report.h"
#include "driver/relay/front/request.h"

#include "driver/cli/words.h"

// Returns the job's wait status, having given at most one warning about the servers.
int step_run(const struct request *request, struct words *preloads, struct outcome *outcome,
             struct arena *arena);
