#include "elfgen/read/dynamic.h"

#include "elfgen/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_WINDOW = 4096 };

// A window on a string table. The names that matter here are a few neighbours in what may be
// hundreds of megabytes, all of which elf_strptr would load.
struct strings {
    const struct elf_file *file;
    uint64_t offset, size; // of the table
    char *window;
    uint64_t from, held;
    struct arena *arena;
    bool failed;
};

static bool is_in_window(const struct strings *table, uint64_t index)
{
    uint64_t skipped = index - table->from;
    return index >= table->from && skipped < table->held &&
           memchr(table->window + skipped, '\0', table->held - skipped);
}

static bool move_window(struct strings *table, uint64_t index)
{
    uint64_t rest = excess(table->size, index);
    table->from = index;
    for (table->held = 0; !is_in_window(table, index);) {
        if (table->held == rest)
            return false;
        table->held = min_u64(max_u64(FIRST_WINDOW, 2 * table->held), rest);
        table->window = must_realloc(table->window, table->held);
        if (!elf_file_read(table->file, table->offset + index, table->window, table->held))
            return false;
    }
    return true;
}

static const char *string_at(struct strings *table, uint64_t index)
{
    table->failed = table->failed || !(is_in_window(table, index) || move_window(table, index));
    return table->failed ? "" : arena_join(table->arena, table->window + (index - table->from), "");
}

// A file of separate debug data keeps its segments, but not their contents. objcopy says so in the
// segment's size; eu-strip only in the type of its section.
static bool has_contents(const struct elf_file *file, const GElf_Phdr *segment)
{
    for (size_t i = 1; i < file->sections; i++) {
        GElf_Shdr section = elf_file_section(file, i);
        if (section.sh_type == SHT_NOBITS && !(section.sh_flags & SHF_TLS) &&
            section.sh_addr == segment->p_vaddr && section.sh_size)
            return false;
    }
    return segment->p_filesz > 0;
}

static bool find_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *segment)
{
    for (size_t i = 0; i < file->segments; i++) {
        *segment = elf_file_segment(file, i);
        if (segment->p_type == type && has_contents(file, segment))
            return true;
    }
    return false;
}

static bool read_interpreter(const struct elf_file *file, struct elf_dynamic *dynamic,
                             struct arena *arena)
{
    GElf_Phdr segment;
    if (!find_segment(file, PT_INTERP, &segment))
        return true;
    struct strings table = {file, segment.p_offset, segment.p_filesz, .arena = arena};
    dynamic->interpreter = string_at(&table, 0);
    free(table.window);
    return !table.failed;
}

// The table is taken to reach the end of its segment: the loader does not heed DT_STRSZ either.
static void place_strings(struct strings *table, uint64_t address)
{
    for (size_t i = 0; i < table->file->segments; i++) {
        GElf_Phdr segment = elf_file_segment(table->file, i);
        uint64_t skipped = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && address >= segment.p_vaddr && skipped < segment.p_filesz) {
            table->offset = segment.p_offset + skipped;
            table->size = segment.p_filesz - skipped;
        }
    }
}

static void take_entry(struct elf_dynamic *dynamic, const GElf_Dyn *entry, struct strings *table)
{
    uint64_t value = entry->d_un.d_val;
    switch (entry->d_tag) {
    case DT_NEEDED:
        *VECTOR_PUSH(table->arena, dynamic->needs) = string_at(table, value);
        break;
    case DT_SONAME:
        dynamic->soname = string_at(table, value);
        break;
    case DT_RPATH:
        dynamic->rpath = string_at(table, value);
        break;
    case DT_RUNPATH:
        dynamic->runpath = string_at(table, value);
        break;
    case DT_FLAGS_1:
        dynamic->flags_1 = value;
        break;
    default:
        break;
    }
}

static bool get_entry(Elf_Data *entries, int index, GElf_Dyn *entry)
{
    return gelf_getdyn(entries, index, entry) && entry->d_tag != DT_NULL;
}

static bool read_entries(const struct elf_file *file, struct elf_dynamic *dynamic,
                         struct arena *arena)
{
    GElf_Phdr segment;
    if (!find_segment(file, PT_DYNAMIC, &segment))
        return true;
    Elf_Data *entries =
        elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);
    if (!entries)
        return false;

    struct strings table = {file, .arena = arena};
    GElf_Dyn entry;
    for (int i = 0; get_entry(entries, i, &entry); i++)
        if (entry.d_tag == DT_STRTAB)
            place_strings(&table, entry.d_un.d_ptr);
    for (int i = 0; get_entry(entries, i, &entry); i++)
        take_entry(dynamic, &entry, &table);
    free(table.window);
    return !table.failed;
}

bool elf_file_dynamic(const struct elf_file *file, struct elf_dynamic *dynamic, struct arena *arena,
                      struct error *error)
{
    *dynamic = (struct elf_dynamic){0};
    if (!read_interpreter(file, dynamic, arena))
        return fail(error, "damaged: the name of its interpreter cannot be read");
    return read_entries(file, dynamic, arena) ||
           fail(error, "damaged: its dynamic section cannot be read");
}
