/* The files of one hand-in, out of their archives and in memory. No name of theirs reaches the
 * disk. */
#ifndef VXSTALL_GRADE_INTAKE_UNPACK_H
#define VXSTALL_GRADE_INTAKE_UNPACK_H

#include "assignment/assignment.h"
#include "grade/download/handin.h"
#include "grade/intake/ledger.h"

#define UNPACK_MAX_DEPTH 3          /* of archives within archives */
#define UNPACK_MAX_FILE (32 << 20)  /* of a larger one, only a log's runs are kept */
#define UNPACK_MAX_LINES 500000     /* the same */
#define UNPACK_MAX_KEPT (256 << 20) /* of all text */
#define UNPACK_MAX_RUNS (32 << 20)  /* bytes of memory for all runs */

/* A file that could be work. It has a text, a bundle or a problem, or is a log too large for a
 * text. */
struct handed_file {
    char *name;
    uint64_t upload; /* a later one has a higher number */
    char *text;      /* UTF-8 or whatever bytes it had, with line feeds */
    GBytes *bundle;
    char *problem;
    enum refusal refusal; /* that the problem leads to */
    GPtrArray *runs;      /* NULL unless it has some */
    bool too_many_runs;
    bool set_aside; /* a document, which has no text, or a file of a folder that is not graded */
};

/* Takes over name and text. */
struct handed_file *handed_file_new(char *name, uint64_t upload, char *text);
void handed_file_free(struct handed_file *file);

/* For g_ptr_array_sort(). */
int handed_file_latest_first(const void *a, const void *b);

/*
 * Adds to files all that could be work, and enters the rest in the ledger. Returns a digest of the
 * contents, whatever their names and wrapping; NULL only for a fault of this machine.
 */
char *unpack_handin(const struct assignment *assignment, const struct handin *handin,
                    GPtrArray *files, struct ledger *ledger, GError **err);

#endif
