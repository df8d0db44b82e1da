#!/bin/bash
# The same as `vxstall apply`. In a source tree, it first builds the program. See docs/reference/apply.md.
set -eu
home=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
vxstall=$home/../../bin/vxstall
if [[ -f $home/Makefile ]]; then
    vxstall=$home/build/vxstall
    [[ -x $vxstall && -z $(find "$home/verify" -name '*.[ch]' -newer "$vxstall") ]] ||
        make -s -C "$home" >&2 || exit 2
fi
exec "$vxstall" apply "$@"
