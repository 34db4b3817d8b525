#include "tests/unit/sets.h"

static void write_one_file_named(const char *name)
{
    struct spec spec = spec_preset(PRESET_NERSC);
    struct built_set set = {.files = &(struct built_file){.name = name}, .count = 1};
    struct error error;
    unlink(MANIFEST_NAME);
    assert_true(manifest_write(AT_FDCWD, &spec, &some_python, &set, &error));
}

static void assert_unreadable(const char *reason)
{
    struct manifest manifest;
    struct error error;
    assert_false(manifest_read(&manifest, AT_FDCWD, &error));
    assert_mentions(error.message, reason);
    manifest_free(&manifest);
}

static void assert_same_file(const struct built_file *read, const struct built_file *written)
{
    assert_string_equal(read->name, written->name);
    assert_int_equal(read->role, written->role);
    assert_memory_equal(&read->sizes, &written->sizes, sizeof read->sizes);
    assert_int_equal(read->crc32, written->crc32);
    assert_int_equal(read->has_checksum, written->has_checksum);
    assert_int_equal(read->checksum, written->checksum);
}

static void what_is_written_is_read_back(void **state)
{
    (void)state;
    struct built_file files[] = {
        {"lib/a \"b\"\\é.so",
         ROLE_LIBRARY,
         {{1, 2, 3, 4, 5, MOST_BYTES}},
         .crc32 = UINT32_MAX,
         .has_checksum = true},
        {"..program",
         ROLE_EXECUTABLE,
         {{6, 5, 4, 3, 2, 21}},
         .has_checksum = true,
         .checksum = UINT32_MAX},
        {"script.py", ROLE_SUPPORT, {{[SIZE_TOTAL] = 9}}, .crc32 = 7},
    };
    struct built_set set = {.files = files, .count = COUNT_OF(files)};
    struct spec spec = spec_preset(PRESET_LLNL);
    spec.seed = INT64_MAX;
    struct manifest manifest;
    struct error error;
    assert_true(manifest_write(AT_FDCWD, &spec, &some_python, &set, &error));
    assert_true(manifest_read(&manifest, AT_FDCWD, &error));

    for (const struct field *field = spec_fields; field->option; field++)
        if (field->type != FIELD_TEXT)
            assert_memory_equal(field_of(field, &manifest.spec), field_of(field, &spec),
                                field->type == FIELD_FLAG ? sizeof(bool) : sizeof(uint64_t));
    assert_string_equal(manifest.spec.graph, spec.graph);
    assert_string_equal(manifest.python.executable, some_python.executable);
    assert_true(manifest.python.free_threaded);
    assert_int_equal(manifest.count, set.count);
    for (size_t i = 0; i < set.count; i++)
        assert_same_file(&manifest.files[i], &files[i]);
    manifest_free(&manifest);
}

static void names_that_leave_the_folder_are_refused(void **state)
{
    (void)state;
    const char *names[] = {"", ".", "..", "../a", "/a", "a/../../b", "a//b", "a/", "./a"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_one_file_named(names[i]);
        assert_unreadable("inside its folder");
    }
}

static void our_own_names_are_refused(void **state)
{
    (void)state;
    write_one_file_named(MANIFEST_NAME);
    assert_unreadable("no file of a set");
    write_one_file_named(RESERVED_PREFIX "-work/lock");
    assert_unreadable("no file of a set");
}

static void put_manifest(int version, const char *spec, const char *files)
{
    char *text = must_format(
        "{\"format\": \"dsoforge-set\", \"format_version\": %d, \"tool_version\": \"9\","
        " \"python\": {\"version\": \"\", \"executable\": \"\", \"soname\": \"\","
        " \"library_folder\": \"\", \"free_threaded\": false}, \"spec\": {%s}, \"files\": %s}",
        version, spec, files);
    put_file(AT_FDCWD, MANIFEST_NAME, text);
    free(text);
}

static void damage_is_named(void **state)
{
    (void)state;
    put_file(AT_FDCWD, MANIFEST_NAME, "{\n\"format\":");
    assert_unreadable("line 2");
    put_file(AT_FDCWD, MANIFEST_NAME, "[]");
    assert_unreadable("not in the format");
    put_manifest(2, "", "[]");
    assert_unreadable("needs a newer dsoforge");
    put_manifest(1, "\"depth\": -1", "[]");
    assert_unreadable("\"depth\"");
    put_manifest(1, "", "{}");
    assert_unreadable("no list");
    put_manifest(1, "", "[7]");
    assert_unreadable("lacks its name");
    put_manifest(1, "", "[{\"name\": \"a\", \"role\": \"support\", \"crc32\": 4294967296}]");
    assert_unreadable("32-bit");
}

static void later_keys_and_roles_are_tolerated(void **state)
{
    (void)state;
    put_manifest(1, "\"colour\": 3, \"files\": null",
                 "[{\"name\": \"a\", \"role\": \"novel\", \"crc32\": 0, \"colour\": 3}]");
    struct manifest manifest;
    struct error error;
    assert_true(manifest_read(&manifest, AT_FDCWD, &error));
    assert_int_equal(manifest.spec.files, UNSET);
    assert_int_equal(manifest.files[0].role, ROLE_SUPPORT);
    manifest_free(&manifest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(what_is_written_is_read_back),
        SCRATCH_TEST(names_that_leave_the_folder_are_refused),
        SCRATCH_TEST(our_own_names_are_refused),
        SCRATCH_TEST(damage_is_named),
        SCRATCH_TEST(later_keys_and_roles_are_tolerated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
