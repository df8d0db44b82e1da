#!/bin/bash
# make.sh NAME TREE: turns a tree that has the series applied into the wrong version NAME.edit.
# An .edit file has a comment, "names" with the mistake that a grader must name, and lines of
# "edit FILE COMMAND", where COMMAND is for sed -E and must change FILE.
set -eu
while read -r word file command; do
    [[ $word == edit ]] || continue
    before=$(cksum <"$2/$file")
    sed -E -i "$command" "$2/$file"
    [[ $(cksum <"$2/$file") != "$before" ]] || {
        echo "$1: '$command' changes nothing in $file" >&2
        exit 1
    }
done <"$(dirname "$0")/$1.edit"
