#!/usr/bin/env bats
# `tiers advise`, and what `tiers profile` does around its job.

load helpers

DATA=$BATS_TEST_DIRNAME/tiers
TABLES=(--loads "$DATA/loads.csv" --stores "$DATA/stores.csv" --sizes "$DATA/sizes.csv")

@test "greedy gives ecoHMEM's answer" {
    dsoforge tiers advise "${TABLES[@]}" --mem-config "$DATA/tiers.csv" -o placed
    same "$(grep @ placed | sort)" "$(sort "$DATA/greedy.expected")"
}

@test "precise equals brute force, and no tier is over capacity" {
    python3 "$DATA/random_divisions.py"
}

@test "a malformed line is named, and so is a heap that does not fit" {
    printf '%s\n' DRAM,1,1,2M,posix PMEM,5,ten,1G,numa >bad
    refused "bad, line 2: 'ten'" tiers advise "${TABLES[@]}" --mem-config bad
    printf '%s\n' DRAM,1,1,2M,posix PMEM,5,10,1M,numa >small
    refused "does not fit" tiers advise "${TABLES[@]}" --mem-config small
}

@test "a profile has lines, and only a new one replaces it" {
    printf '%s\n' '#include <stdlib.h>' 'int main(void) {' 'return !malloc(99999); }' >app.c
    mkdir prof && echo '{}' >prof/mine.json
    for compiler in {gcc,clang}" -gdwarf-"{4,5}" -"{pie,no-pie}; do
        $compiler -fPIE app.c -o app
        run -0 dsoforge tiers profile -- ./app
        says "app.c:3"
    done
    run -0 dsoforge tiers profile --min-size 1GB -- ./app
    says "nothing was recorded"
    same "$(find prof -mindepth 1 | wc -l)" 2
    run -0 dsoforge tiers advise prof --mem-config "$DATA/tiers.csv" --frames lines
    says $'\napp.c:3 > '
}
