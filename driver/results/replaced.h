// A run that was imported while its log was still growing gives way to the whole of it.
#pragma once

#include "driver/results/database.h"

// Removes the runs that these records name in details.replaces, unless they are among the records
// themselves: jobs that start in the same second begin their logs alike. For the one writer.
bool remove_replaced(struct database *database, const json_t *records, struct error *error);
