#include "pyglue/interpreter.h"

#include "elfgen/base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REMEDY "run make again, with PYTHON= naming a CPython that has a shared libpython"

// pyglue/probe.py writes a line `KEY=VALUE` for each of these.
enum key { EXECUTABLE, VERSION, SONAME, LIBRARY_FOLDER, FREE_THREADED, KEY_COUNT };

static const char *const key_names[KEY_COUNT] = {
    "executable", "version", "soname", "library_folder", "free_threaded",
};

static void take_line(char *line, char *values[KEY_COUNT])
{
    line[strcspn(line, "\n")] = '\0';
    const char *name = strsep(&line, "=");
    for (int key = 0; line && key < KEY_COUNT; key++)
        if (!values[key] && strcmp(name, key_names[key]) == 0)
            values[key] = must_strdup(line);
}

static bool read_values(const char *path, char *values[KEY_COUNT], struct error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail_errno(error, errno, "cannot read %s", path);

    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stream) > 0)
        take_line(line, values);
    bool complete = feof(stream) || fail_errno(error, errno, "cannot read %s", path);
    free(line);
    fclose(stream);
    return complete;
}

static bool is_valid(enum key key, const char *value)
{
    if (!value)
        return false;
    if (key == FREE_THREADED)
        return strcmp(value, "yes") == 0 || strcmp(value, "no") == 0;
    return *value || key == LIBRARY_FOLDER;
}

static bool check_values(const char *path, char *const values[KEY_COUNT], struct error *error)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (!is_valid(key, values[key]))
            return fail(error, "%s has no valid %s; " REMEDY, path, key_names[key]);
    return true;
}

bool interpreter_load(struct interpreter *python, const char *path, struct error *error)
{
    char *values[KEY_COUNT] = {0};
    bool loaded = read_values(path, values, error) && check_values(path, values, error);
    *python = (struct interpreter){
        .executable = values[EXECUTABLE],
        .version = values[VERSION],
        .soname = values[SONAME],
        .library_folder = values[LIBRARY_FOLDER],
        .free_threaded = values[FREE_THREADED] && strcmp(values[FREE_THREADED], "yes") == 0,
    };
    free(values[FREE_THREADED]);
    if (!loaded)
        interpreter_free(python);
    return loaded;
}

void interpreter_free(struct interpreter *python)
{
    free(python->executable);
    free(python->version);
    free(python->soname);
    free(python->library_folder);
    *python = (struct interpreter){0};
}
