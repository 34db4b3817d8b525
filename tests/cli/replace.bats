#!/usr/bin/env bats
# Writing over an earlier set loses nothing.

load helpers

# An earlier set, with a file of the user's beside it.
earlier_set() {
    small_set set
    echo mine >set/libmodule-notes.txt
    before=$(fingerprint set)
}

unchanged() {
    diff <(echo "$before") <(fingerprint set)
}

# A new set leaves the folder as if it had held the user's file alone.
replaced_cleanly() {
    dsoforge gen 2 5 -o set
    dsoforge gen 2 5 -o expected
    echo mine >expected/libmodule-notes.txt
    diff -r expected set
}

@test "a new set replaces the earlier one's files and no others" {
    earlier_set
    replaced_cleanly
}

@test "a library that is in use keeps its bytes" {
    earlier_set
    cp set/libmodule0.so copy
    ln set/libmodule0.so in-use
    replaced_cleanly
    cmp copy in-use
}

@test "a foreign file in the way is refused" {
    earlier_set
    echo mine >set/libmodule7.so
    before=$(fingerprint set)
    refused "set/libmodule7.so is in the way" gen 9 5 -o set
    unchanged
}

@test "a folder that has taken a set's file name is foreign" {
    earlier_set
    rm set/libmodule3.so
    mkdir -p set/libmodule3.so/kept
    dsoforge gen 2 5 -o set
    [[ -d set/libmodule3.so/kept ]]
}

@test "a manifest that names a file outside its folder is refused" {
    earlier_set
    echo mine >outside
    sed -i 's|"libmodule3.so"|"../outside"|' set/dsoforge.json
    before=$(fingerprint set)
    refused "'../outside'" gen 2 5 -o set
    unchanged
    [[ -e outside ]]
}

@test "-o must not name a file" {
    echo mine >file
    refused "file is not a folder" gen 2 5 -o file
    same "$(cat file)" mine
}

@test "a second gen into the same folder is refused" {
    earlier_set
    mkdir -p set/.dsoforge-work/new
    run -1 flock set/.dsoforge-work/lock dsoforge gen 2 5 -o set
    says "another gen is writing to set"
    [[ -d set/.dsoforge-work/new ]]
    replaced_cleanly
}

@test "a set that the disk cannot hold is refused beforehand" {
    (($(df --output=avail -B 1 . | tail -n 1) < 9000000000000)) || skip "the disk could hold it"
    # The limit is in case the check fails.
    ulimit -f 1000
    refused "free some space" gen 9000 5 --text 100MB --data 20MB --debug 0 --symtab 10MB \
        --strtab 20MB --total 9TB -o new/set
    [[ ! -e new ]]
}

@test "a failed write leaves the earlier set whole, and no new folder" {
    earlier_set
    ulimit -f 100
    refused "ulimit -f" gen 2 1000 -o set
    unchanged
    refused "ulimit -f" gen 2 1000 -o new/set
    [[ ! -e new ]]
}

@test "a signal leaves the earlier set whole" {
    earlier_set
    for signal in INT TERM; do
        run traced -e inject=flock:signal=$signal env --default-signal dsoforge gen 2 5 -o set
        same "$status" $((128 + $(kill -l $signal)))
        says "set is as it was"
        unchanged
    done
}

@test "a failed rename is undone" {
    earlier_set
    # While the earlier set leaves, and while the new one arrives.
    for n in 3 $(($(json set/dsoforge.json 'len(files)') + 5)); do
        run -1 traced -e "inject=/^rename:error=EIO:when=$n" dsoforge gen 2 5 -o set
        says "cannot replace set/"
        unchanged
    done
}

@test "the next run mends a kill at any stage of the renames" {
    small_set set
    count=$(json set/dsoforge.json 'len(files)')
    for n in 1 3 $((count + 1)) $((count + 2)) $((count + 3)) $((count + 6)); do
        earlier_set
        run -137 traced -e "inject=/^rename:signal=KILL:when=$n" dsoforge gen 9 7 -o set
        replaced_cleanly
    done
}
