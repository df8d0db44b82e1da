#!/bin/sh
# embed.sh FILE...: prints assembly that holds the files, in the form that verify/base/data.c reads.
set -eu
printf '.section .rodata\n.globl data_embedded\ndata_embedded:\n'
for file; do
    printf '.asciz "%s"\n.incbin "%s"\n.byte 0\n' "$file" "$file"
done
printf '.byte 0\n.section .note.GNU-stack,"",@progbits\n'
