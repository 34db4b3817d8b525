// The one queue of the file server, in which the requests of all clients wait and are logged.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The log is appended to, so that emptying it starts a new count.
bool queue_open(const char *log_path, uint64_t microseconds_each);

// Logs `CLIENT KIND OFFSET BYTES PATH`, and returns when the request's turn is over.
void queue_serve(const char *client, const char *kind, const char *path, uint64_t offset,
                 uint64_t bytes);
