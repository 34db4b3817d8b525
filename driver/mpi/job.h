// This process as one rank of an MPI job.
#pragma once

#include <stdbool.h>

// Starts MPI, and arranges that exit() ends it: with the other ranks if the status is zero, and
// by aborting them if not. Fails, with a message, under the launcher of another MPI.
bool job_join(int *argc, char ***argv);

int job_rank(void);
int job_size(void);

// Ends every rank, once the launcher has read what this one printed.
_Noreturn void job_abort(int status);
