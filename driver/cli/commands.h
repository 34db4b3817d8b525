// A command takes the words after its name, which end with NULL, and returns the exit status.
// Unless that is STATUS_OK it leaves a message, which main prints.
#pragma once

#include "elfgen/base/error.h"

// The last is no error, but the verdict of `results compare`.
enum status { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_SLOWER };

enum status gen_command(char *const *words, struct error *error);
enum status model_command(char *const *words, struct error *error);
enum status sizes_command(char *const *words, struct error *error);
enum status verify_command(char *const *words, struct error *error);
