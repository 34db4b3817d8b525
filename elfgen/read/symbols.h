// The dynamic symbols of a file, with their versions and the shape of their hash table.
#pragma once

#include "elfgen/read/tables.h"

struct elf_symbols {
    const Elf64_Sym *items;
    uint32_t count;
    const char *names;
    uint64_t names_size;
    const Elf64_Versym *version_of; // each symbol; NULL in a file without versions
    VECTOR(uint32_t) version_hashes;
    uint32_t defined_versions; // without the base
    uint32_t buckets, bloom_words;
};

struct elf_version {
    uint32_t hash;   // of its name; 0 for none
    bool is_default; // a reference without a version can bind to it
};

// There are at `least` so many: a GNU hash table need not reveal those that are undefined.
bool elf_symbols_read(struct elf_symbols *symbols, const struct elf_tables *tables, uint32_t least);

const char *elf_symbol_name(const struct elf_symbols *symbols, uint32_t index);
struct elf_version elf_symbol_version(const struct elf_symbols *symbols, uint32_t index);

// The loader never looks such a symbol up, and never finds it.
bool elf_symbol_binds_locally(const Elf64_Sym *symbol);
