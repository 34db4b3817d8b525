// Turns the options that depart from Pynamic's shape into each library's description.
#pragma once

#include "driver/plan/plan.h"

// What follows from the options alone: the file's place, its linkage and its data.
void shape_libraries(struct plan *plan);

// Who calls whom. The libraries have their needs.
void shape_calls(struct plan *plan);

void shape_invite_guests(struct plan *plan);

// "TOP:TOP/dir1:TOP/dir2" and so on.
const char *folder_list(uint32_t count, const char *top, struct arena *arena);

// The linkage of an executable of the set.
struct linkage shape_program(const struct plan *plan, struct arena *arena);

// Refuses what the format or the loader forbids.
bool shape_check(const struct plan *plan, struct error *error);
