// Text as people save it.
#pragma once

#include "elfgen/base/error.h"

#include <stddef.h>

// The file as UTF-8, to be freed: without a byte order mark, with "\n" ending its lines, and with
// plain spaces for no-break ones. It may be UTF-16. The path "-" is standard input.
char *text_file_read(const char *path, struct error *error);

// What messages call it.
const char *text_file_label(const char *path);

// Like text_file_read, for bytes at hand. NULL if they are not text.
char *text_from_bytes(const char *bytes, size_t size);
