// cmocka, after the headers that it needs.
#pragma once

#include "elfgen/base/error.h"
#include "elfgen/base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Last, because it defines a macro called `fail`.
#include <cmocka.h>

static inline void assert_mentions(const char *message, const char *part)
{
    if (!strstr(message, part))
        fail_msg("expected '%s' in: %s", part, message);
}
