# shellcheck shell=bash
# bash completion for vxstall and vxstall-apply. The words come from the programs' own help.
_vxstall() {
    local current=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]} words='' command=()
    [[ $program == *apply* ]] || command=("${COMP_WORDS[@]:1:COMP_CWORD > 1}")
    if [[ $current == -* ]]; then
        words=$("$program" "${command[@]}" --help | sed -n 's/^ \+\(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $program != *apply* && $COMP_CWORD == 1 ]]; then
        words=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $COMP_CWORD == 2 ]]; then
        words=$("$program" "${command[@]}" --help | sed -n '2s/[^]]*\]//p' | grep -ow '[a-z]*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _vxstall vxstall vxstall-apply
