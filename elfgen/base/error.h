// Failures travel up as `false`, with one message for the user.
#pragma once

#include <stdbool.h>

struct error {
    char message[1024];
};

// Both return false, so that a caller can write `return fail(...)`.
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Appends the text of `code`, and the remedy where the code implies one.
bool fail_errno(struct error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
