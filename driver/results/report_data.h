// Records turned on their side for the page, so that no name or long text is repeated.
#pragma once

#include "elfgen/base/error.h"

#include <jansson.h>

// A new {"title", "version", "runs", "fields"}, or NULL. A field has a "name", a "kind" (column,
// tag or derived), perhaps "help", and "values": one for each run, null where absent. If it has
// "words", its values are indices into them.
json_t *report_data(const json_t *records, const char *title, struct error *error);
