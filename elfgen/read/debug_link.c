#include "elfgen/read/debug_link.h"

#include <stdio.h>
#include <string.h>

static Elf_Data *section_named(const struct elf_file *file, const char *name)
{
    for (size_t i = 1; i < file->sections; i++) {
        GElf_Shdr section = elf_file_section(file, i);
        if (strcmp(elf_file_section_name(file, &section), name) == 0) {
            Elf_Data *data = elf_getdata(elf_getscn(file->elf, i), NULL);
            return data && data->d_buf ? data : NULL;
        }
    }
    return NULL;
}

const char *elf_file_build_id(const struct elf_file *file, struct arena *arena)
{
    Elf_Data *data = section_named(file, ".note.gnu.build-id");
    GElf_Nhdr note;
    size_t name_at, id_at;
    if (!data || !gelf_getnote(data, 0, &note, &name_at, &id_at) ||
        note.n_type != NT_GNU_BUILD_ID || !note.n_descsz)
        return NULL;
    const uint8_t *id = (const uint8_t *)data->d_buf + id_at;
    char *text = arena_raw(arena, 2 * (size_t)note.n_descsz + 1);
    for (size_t i = 0; i < note.n_descsz; i++)
        snprintf(text + 2 * i, sizeof "ff", "%02x", id[i]);
    return text;
}

const char *elf_file_debug_link(const struct elf_file *file, struct arena *arena)
{
    Elf_Data *data = section_named(file, ".gnu_debuglink");
    return data && memchr(data->d_buf, '\0', data->d_size) ? arena_join(arena, data->d_buf, "")
                                                           : NULL;
}

// objcopy and eu-strip leave every loaded section but the notes without contents.
bool elf_file_is_debug_only(const struct elf_file *file)
{
    bool has_hollow = false;
    for (size_t i = 1; i < file->sections; i++) {
        GElf_Shdr section = elf_file_section(file, i);
        if (!(section.sh_flags & SHF_ALLOC) || section.sh_type == SHT_NOTE)
            continue;
        if (section.sh_type != SHT_NOBITS)
            return false;
        has_hollow = true;
    }
    return has_hollow;
}
