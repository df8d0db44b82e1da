/* Compares recorded results, and shows them over time. */
#ifndef VXSTALL_VORTEX_HISTORY_COMPARE_H
#define VXSTALL_VORTEX_HISTORY_COMPARE_H

#include "doc/document.h"
#include "vortex/history/store.h"

#define HISTORY_DEFAULT_LINK "https://github.com/vortexgpgpu/vortex/commit/"

enum against { AGAINST_PREVIOUS, AGAINST_BEST, AGAINST_TARGET };

struct comparison {
    const struct history *history;
    const char *revision; /* a whole one, from history_find_revision() */
    enum against against;
    const struct history *target;
    double threshold; /* percent */
    const char *link;
};

struct changes {
    guint compared;
    guint worse;
    guint better;
    guint incomparable;
};

/* The recorded revision that starts with prefix; for NULL, the newest. */
const char *history_find_revision(const struct history *history, const char *prefix, GError **err);

/* Writes the figures that moved or cannot be compared. */
struct changes history_compare(const struct comparison *comparison, struct document *document);

/* Writes the apps' figures by revision, and which blocks changed at each. */
void history_show(const struct history *history, const char *link, struct document *document);

/* What comparing and showing share. */

/* Lower is better unless the metric is a rate. Shares and instruction counts are not ranked. */
bool entry_is_ranked(const struct entry *entry);

/* Equal for one figure of one test on one configuration, whatever the revision. To be freed. */
char *entry_key(const struct entry *entry);

/* Why two entries cannot be compared, or NULL. */
const char *entry_mismatch(const struct entry *a, const struct entry *b);

/* By how many percent entry is worse than base. */
double entry_loss(const struct entry *entry, const struct entry *base);

#endif
