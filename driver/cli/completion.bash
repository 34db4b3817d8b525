# Bash completion for dsoforge. Every word comes from --help, so none can go stale.

_dsoforge_commands() {
    "$1" --help 2>/dev/null | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) .*/\1/p'
}

# _dsoforge_options PROGRAM COMMAND
_dsoforge_options() {
    "$1" "$2" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'
}

# _dsoforge_choices PROGRAM COMMAND OPTION: the list that ends a line such as "...: a, b or c".
_dsoforge_choices() {
    [[ $3 =~ ^--[a-z0-9-]+$ ]] || return 0
    "$1" "$2" --help 2>/dev/null |
        sed -nE "s/^  (-., |    )$3 [A-Z].*: (([a-z0-9-]+, )*[a-z0-9-]+) or ([a-z0-9-]+)\$/\2 \4/p" |
        tr -d ,
}

_dsoforge() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=${COMP_WORDS[1]} words
    # Bash makes three words of --option=value.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words="$(_dsoforge_commands "$program") help --help --version"
    elif [[ $command == help ]]; then
        words=$(_dsoforge_commands "$program")
    elif [[ $word == -* ]]; then
        words=$(_dsoforge_options "$program" "$command")
    else
        words=$(_dsoforge_choices "$program" "$command" "$previous")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _dsoforge dsoforge
