// Sampling by page touches. The processor marks each page that it uses, and the kernel counts and
// clears those marks. No page is ever protected, so the program sees no fault and no signal.
#pragma once

#include <stdbool.h>

bool touches_open(void);

// Credits each site with what was touched since the last look.
void touches_look(void);
