#include "driver/results/report_data.h"

#include "driver/results/record.h"
#include "elfgen/base/version.h"

#include <string.h>

// One field as it grows. `places` maps each of the words to its index.
struct table_column {
    json_t *values, *words, *places;
};

static bool add_word(struct table_column *column, json_t *word)
{
    const char *text = json_string_value(word);
    if (!json_object_get(column->places, text)) {
        json_t *place = json_integer((json_int_t)json_array_size(column->words));
        if (json_object_set_new(column->places, text, place) != 0 ||
            json_array_append(column->words, word) != 0)
            return false;
    }
    return json_array_append(column->values, json_object_get(column->places, text)) == 0;
}

static bool add_value(struct table_column *column, json_t *value)
{
    if (json_is_string(value))
        return add_word(column, value);
    return json_array_append(column->values, json_is_number(value) ? value : json_null()) == 0;
}

static bool add_field(json_t *fields, const json_t *records, const char *name, const char *kind,
                      const char *help)
{
    struct table_column column = {json_array(), json_array(), json_object()};
    bool is_tag = strcmp(kind, "tag") == 0, ok = true;
    for (size_t i = 0; ok && i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const json_t *holder = is_tag ? json_object_get(record, "tags") : record;
        ok = add_value(&column, json_object_get(holder, name));
    }
    json_t *words = json_array_size(column.words) ? column.words : NULL;
    ok = ok && json_array_append_new(fields, json_pack("{ss ss ss* sO sO*}", "name", name, "kind",
                                                       kind, "help", help, "values", column.values,
                                                       "words", words)) == 0;
    json_decref(column.values);
    json_decref(column.words);
    json_decref(column.places);
    return ok;
}

static bool add_columns(json_t *fields, const json_t *records)
{
    for (const struct column *column = record_columns; column->name; column++)
        if (strcmp(column->name, "id") != 0 && // long, and of no use in a chart
            !add_field(fields, records, column->name, "column", column->help))
            return false;
    return true;
}

// A field for each key of `names`.
static bool add_named(json_t *fields, const json_t *records, json_t *names, const char *kind)
{
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        if (!add_field(fields, records, json_object_iter_key(at), kind, NULL))
            return false;
    return true;
}

static bool add_tags_and_derived(json_t *fields, const json_t *records)
{
    json_t *tags = json_object(), *derived = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i), *own = json_object_get(record, "tags");
        ok = json_object_update_missing(derived, record) == 0 &&
             (!json_is_object(own) || json_object_update_missing(tags, own) == 0);
    }
    for (const struct column *column = record_columns; column->name; column++)
        json_object_del(derived, column->name);
    json_object_del(derived, "format");
    json_object_del(derived, "version");
    json_object_del(derived, "tags");
    ok = ok && add_named(fields, records, tags, "tag") &&
         add_named(fields, records, derived, "derived");
    json_decref(tags);
    json_decref(derived);
    return ok;
}

json_t *report_data(const json_t *records, const char *title, struct error *error)
{
    json_error_t why;
    json_t *data =
        json_pack_ex(&why, 0, "{ss ss sI s[]}", "title", title, "version", DSOFORGE_VERSION, "runs",
                     (json_int_t)json_array_size(records), "fields");
    json_t *fields = json_object_get(data, "fields");
    if (data && add_columns(fields, records) && add_tags_and_derived(fields, records))
        return data;
    if (!data && json_error_code(&why) == json_error_invalid_utf8)
        fail(error, "--title is not UTF-8; convert it with iconv");
    else
        fail(error, "out of memory; select fewer runs with --where");
    json_decref(data);
    return NULL;
}
