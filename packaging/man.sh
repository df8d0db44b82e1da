#!/bin/bash
# man.sh DIR: writes a manual page for each command from its --help, so that the two agree.
set -euo pipefail
folder=$1
mkdir -p "$folder"

# page NAME SUMMARY COMMAND...
page() {
    {
        printf '.TH %s 1 "" "%s"\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n.nf\n' \
            "${1^^}" "$(build/vxstall --version)" "$1" "$2"
        "${@:3}" --help | sed "s/-/\\\\-/g; s/^[.']/\\\\\&&/; s/…/.../"
        printf '.fi\n.SH SEE ALSO\n.BR vxstall (1),\nand the manual in share/doc/vxstall.\n'
    } | gzip -9n >"$folder/$1.1.gz"
}

page vxstall "scoreboard stall attribution for the Vortex GPU" build/vxstall
build/vxstall --help | grep '^  [a-z]' | while read -r command summary; do
    page "vxstall-$command" "$summary" build/vxstall "$command"
done
