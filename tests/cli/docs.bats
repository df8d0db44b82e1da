#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

pages=("$root"/{README,CHANGELOG}.md "$root"/docs/*/*.md)

# blocks KIND PAGE...: the lines of the code blocks of that kind, less their indentation.
blocks() {
    awk -v fence="\`\`\`$1" '$1 == "```" { inside = 0 } inside { print substr($0, indent) }
        $1 == fence { inside = 1; indent = index($0, "`") }' "${@:2}"
}

@test "each console block prints what its page shows, where a line of dots stands for any lines" {
    count=0
    for page in "${pages[@]}"; do
        mkdir "${page##*/}" && cd "${page##*/}"
        mkdir bin && ln -s "$vxstall" bin/vxstall && ln -s "$root/expected" .
        blocks console "$page" | awk '/^\$ / { n++; print substr($0, 3) >n ".sh"; printf "" >n ".shown"; next } { print >n ".shown" }'
        for ((n = 1; ; n++, count++)); do
            [[ -e $n.sh ]] || break
            printed=$(PATH=$PWD/bin:$PATH bash -eo pipefail $n.sh 2>&1)
            pattern=$(sed 's/[][*?\\()+@!|]/\\&/g; s/^\.\.\.$/*/' $n.shown)
            # shellcheck disable=SC2053 # a pattern
            [[ $printed == ${pattern//$'\n*'/*} ]] || { cat $n.sh && diff $n.shown - <<<"$printed" && false; }
        done
        cd ..
    done
    ((count >= 10))
}

@test "the commands that need Vortex name only options that exist" {
    blocks sh "${pages[@]}" | sed 's/ *#.*//' | grep '^vxstall [a-z]' >commands
    [ "$(wc -l <commands)" -ge 15 ]
    while read -r _ command rest; do
        "$vxstall" "$command" --help >help
        for word in $rest; do
            [[ $word != --[a-z]* ]] || grep -qE -- " ${word%%=*}[= ]" help
        done
    done <commands
}

@test "every link within the manual has its target, and every page is linked from the README" {
    for page in "${pages[@]}" "$root"/expected/*.md "$root"/{bench,examples,expected/*,tests,tests/*}/README.md; do
        while IFS='#' read -r file heading; do
            target=${page%/*}/${file:-${page##*/}}
            [[ -e $target ]] || { echo "$page: $file" && false; }
            [[ -z $heading ]] || sed -n 's/^#\+ //p' "$target" | tr -d "\`?,.:'" | tr 'A-Z ' 'a-z-' | grep -qx -- "$heading" ||
                { echo "$page: $file#$heading" && false; }
        done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
    done
    for page in "$root"/docs/*/*.md; do
        grep -qF "(${page#"$root"/})" "$root/README.md"
    done
}
