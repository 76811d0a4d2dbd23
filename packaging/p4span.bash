# Completes p4span's commands and options from its own help, and anything else as a file name.
# shellcheck shell=bash
_p4span() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    if [ "$COMP_CWORD" = 1 ]; then
        choices="--help --version $("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-.,\|   \) \(--[a-z-]\+\).*/\2/p')"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _p4span p4span
