// The kinds of file that `results import` reads. Each reader appends checked records, with ids.
#pragma once

#include "elfgen/base/error.h"
#include "elfgen/base/memory.h"

#include <jansson.h>

// One file on its way in.
struct intake {
    const char *label; // what messages call it
    json_t *records;
    json_t *alike; // how many records so far had each content
    struct arena arena;
};

// Checks a record's types and appends it in the form that the stores keep. It is left as it was.
bool intake_add(struct intake *intake, json_t *record, struct error *error);

// The id that the file's next record would get if it had this content and no id.
json_t *intake_next_id(struct intake *intake, const json_t *content);

// The same, and counts that id as taken.
json_t *intake_take_id(struct intake *intake, const json_t *content);

// Tells the user of something that was passed over.
void intake_note(struct intake *intake, size_t line, const char *what);

bool looks_like_json(const char *text);
bool import_json(struct intake *intake, const char *text, struct error *error);

bool looks_like_csv(const char *text);
bool import_csv(struct intake *intake, const char *text, struct error *error);

bool import_log(struct intake *intake, const char *text, struct error *error);
