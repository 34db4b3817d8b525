// Says what a rank was doing when it crashed. A launcher reports only the signal.
#pragma once

void crash_install_handlers(void);

// `activity` completes "crashed while", and must last until the next call. NULL means nothing
// in particular. Returns the activity before it.
const char *crash_note_activity(const char *activity);
