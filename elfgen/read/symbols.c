#include "elfgen/read/symbols.h"

#include "elfgen/base/numbers.h"

enum { VERSION_INDEX = 0x7fff, VERSION_HIDDEN = 0x8000, OLDEST_VERSION = 2 };

struct gnu_hash_header {
    uint32_t buckets, first_symbol, bloom_words, bloom_shift;
};

struct sysv_hash_header {
    uint32_t buckets, symbols;
};

// The last symbol ends the chain that starts last.
static bool count_gnu_hashed(const struct elf_tables *tables, const struct gnu_hash_header *header,
                             uint32_t *count)
{
    uint64_t at = elf_tables_value(tables, DT_GNU_HASH) + sizeof *header +
                  header->bloom_words * sizeof(uint64_t);
    const uint32_t *buckets = elf_tables_load(tables, at, header->buckets * sizeof *buckets);
    if (!buckets)
        return false;
    *count = header->first_symbol;
    uint32_t last = 0, hash = 0;
    for (uint32_t i = 0; i < header->buckets; i++)
        last = (uint32_t)max_u64(last, buckets[i]);
    if (!last || last < header->first_symbol)
        return true;
    at += ((uint64_t)header->buckets + last - header->first_symbol) * sizeof hash;
    for (*count = last; !(hash & 1); ++*count, at += sizeof hash)
        if (!elf_tables_copy(tables, at, &hash, sizeof hash))
            return false;
    return true;
}

static uint32_t count_in_section(const struct elf_file *file)
{
    for (size_t i = 1; i < file->sections; i++) {
        GElf_Shdr section = elf_file_section(file, i);
        if (section.sh_type == SHT_DYNSYM)
            return (uint32_t)(section.sh_size / sizeof(Elf64_Sym));
    }
    return 0;
}

static bool copy_header(const struct elf_tables *tables, int64_t tag, void *header, size_t size)
{
    return !elf_tables_has(tables, tag) ||
           elf_tables_copy(tables, elf_tables_value(tables, tag), header, size);
}

static bool read_hash_tables(struct elf_symbols *symbols, const struct elf_tables *tables)
{
    struct gnu_hash_header gnu = {0};
    struct sysv_hash_header sysv = {0};
    if (!copy_header(tables, DT_GNU_HASH, &gnu, sizeof gnu) ||
        !copy_header(tables, DT_HASH, &sysv, sizeof sysv))
        return false;
    symbols->buckets = gnu.buckets ? gnu.buckets : sysv.buckets;
    symbols->bloom_words = gnu.bloom_words;
    symbols->count = sysv.symbols ? sysv.symbols : count_in_section(tables->file);
    return symbols->count || !gnu.buckets || count_gnu_hashed(tables, &gnu, &symbols->count);
}

static void name_version(struct elf_symbols *symbols, struct arena *arena, uint16_t index,
                         uint32_t hash)
{
    while (symbols->version_hashes.count <= (index & VERSION_INDEX))
        *VECTOR_PUSH(arena, symbols->version_hashes) = 0;
    symbols->version_hashes.items[index & VERSION_INDEX] = hash;
}

static bool read_defined_versions(struct elf_symbols *symbols, const struct elf_tables *tables)
{
    Elf64_Verdef version;
    for (uint64_t at = elf_tables_value(tables, DT_VERDEF); at;
         at = version.vd_next ? at + version.vd_next : 0) {
        if (!elf_tables_copy(tables, at, &version, sizeof version))
            return false;
        if (version.vd_flags & VER_FLG_BASE)
            continue;
        name_version(symbols, tables->scratch, version.vd_ndx, version.vd_hash);
        symbols->defined_versions++;
    }
    return true;
}

static bool read_needed_versions(struct elf_symbols *symbols, const struct elf_tables *tables)
{
    Elf64_Verneed need;
    Elf64_Vernaux version;
    uint32_t count = 0;
    for (uint64_t at = elf_tables_value(tables, DT_VERNEED); at;
         at = need.vn_next ? at + need.vn_next : 0) {
        if (!elf_tables_copy(tables, at, &need, sizeof need))
            return false;
        for (uint64_t aux = at + need.vn_aux; aux;
             aux = version.vna_next ? aux + version.vna_next : 0) {
            if (++count > VERSION_INDEX || !elf_tables_copy(tables, aux, &version, sizeof version))
                return false;
            name_version(symbols, tables->scratch, version.vna_other, version.vna_hash);
        }
    }
    return true;
}

static bool read_versions(struct elf_symbols *symbols, const struct elf_tables *tables)
{
    if (!elf_tables_has(tables, DT_VERSYM))
        return true;
    symbols->version_of = elf_tables_load(tables, elf_tables_value(tables, DT_VERSYM),
                                          symbols->count * sizeof(Elf64_Versym));
    return symbols->version_of && read_defined_versions(symbols, tables) &&
           read_needed_versions(symbols, tables);
}

bool elf_symbols_read(struct elf_symbols *symbols, const struct elf_tables *tables, uint32_t least)
{
    *symbols = (struct elf_symbols){.names_size = elf_tables_value(tables, DT_STRSZ)};
    if (!read_hash_tables(symbols, tables))
        return false;
    symbols->count = (uint32_t)max_u64(symbols->count, least);
    symbols->items = elf_tables_load(tables, elf_tables_value(tables, DT_SYMTAB),
                                     symbols->count * sizeof(Elf64_Sym));
    symbols->names =
        elf_tables_load(tables, elf_tables_value(tables, DT_STRTAB), symbols->names_size);
    return symbols->items && symbols->names && read_versions(symbols, tables);
}

const char *elf_symbol_name(const struct elf_symbols *symbols, uint32_t index)
{
    return symbols->names + min_u64(symbols->items[index].st_name, symbols->names_size);
}

struct elf_version elf_symbol_version(const struct elf_symbols *symbols, uint32_t index)
{
    Elf64_Versym entry = symbols->version_of ? symbols->version_of[index] : VER_NDX_GLOBAL;
    size_t version = entry & VERSION_INDEX;
    return (struct elf_version){
        version < symbols->version_hashes.count ? symbols->version_hashes.items[version] : 0,
        version <= OLDEST_VERSION || !(entry & VERSION_HIDDEN)};
}

bool elf_symbol_binds_locally(const Elf64_Sym *symbol)
{
    int visibility = ELF64_ST_VISIBILITY(symbol->st_other);
    return ELF64_ST_BIND(symbol->st_info) == STB_LOCAL || visibility == STV_HIDDEN ||
           visibility == STV_INTERNAL;
}
