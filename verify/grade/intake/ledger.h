/* What became of each file of a hand-in, and of each line of its diffs. */
#ifndef VXSTALL_GRADE_INTAKE_LEDGER_H
#define VXSTALL_GRADE_INTAKE_LEDGER_H

#include "base/json.h"
#include "grade/intake/refusal.h"

enum file_status { FILE_NOT_UNDERSTOOD, FILE_USED, FILE_SET_ASIDE, FILE_STATUS_COUNT };
extern const char *const file_status_names[FILE_STATUS_COUNT];

/* The files that have one status for one reason. If there are many, only the first are named. */
struct ledger_entry {
    enum file_status status;
    enum refusal refusal; /* REFUSAL_NONE unless the status is FILE_NOT_UNDERSTOOD */
    char *reason;
    GPtrArray *names;
    guint count;
};

typedef struct ledger {
    GPtrArray *entries;
    GPtrArray *notes; /* on choices that were made, for the student and the instructor */
} ledger_t;

struct ledger *ledger_new(void);
struct ledger *ledger_copy(const struct ledger *ledger);
void ledger_free(struct ledger *ledger);

void ledger_use(struct ledger *ledger, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void ledger_set_aside(struct ledger *ledger, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The reason says what is wrong with the file, and what to do. */
void ledger_hold(struct ledger *ledger, enum refusal refusal, const char *name, const char *format,
                 ...) G_GNUC_PRINTF(4, 5);

void ledger_note(struct ledger *ledger, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Why the score is held, if it is. as_is waives what is only not understood. */
enum refusal ledger_refusal(const struct ledger *ledger, bool as_is);

/* Such as "a.png, b.png and 7 more: a picture". */
char *ledger_describe(const struct ledger_entry *entry);

json_t *ledger_to_json(const struct ledger *ledger);
struct ledger *ledger_from_json(const json_t *object);

#endif
