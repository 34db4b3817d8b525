#include "driver/results/replaced.h"

// As the keys of a new object.
static json_t *replaced_ids(const json_t *records)
{
    json_t *ids = json_object();
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *details = json_object_get(json_array_get(records, i), "details");
        const json_t *named = json_object_get(details, "replaces");
        for (size_t j = 0; j < json_array_size(named); j++)
            json_object_set_new(ids, json_string_value(json_array_get(named, j)), json_true());
    }
    for (size_t i = 0; i < json_array_size(records); i++)
        json_object_del(ids, json_string_value(json_object_get(json_array_get(records, i), "id")));
    return ids;
}

static bool execute_for_each(struct database *database, const char *sql, json_t *ids,
                             struct error *error)
{
    void *statement = database->engine->prepare(database, sql, error);
    bool ok = statement;
    for (void *at = json_object_iter(ids); ok && at; at = json_object_iter_next(ids, at)) {
        struct value id = text_value(json_object_iter_key(at));
        ok = database->engine->insert(database, statement, &id, error) != INSERT_FAILED;
    }
    database->engine->release(statement);
    return ok;
}

bool remove_replaced(struct database *database, const json_t *records, struct error *error)
{
    json_t *ids = replaced_ids(records);
    bool ok =
        !json_object_size(ids) ||
        (execute_for_each(database, "DELETE FROM dsoforge_outputs WHERE run = ?", ids, error) &&
         execute_for_each(database, "DELETE FROM dsoforge_runs WHERE id = ?", ids, error));
    json_decref(ids);
    return ok;
}
