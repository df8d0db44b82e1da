/*
 * Writes a tree's changes into a checkout, wholly or not at all. The files as they were and as they
 * shall be are first put into CHECKOUT/.vxstall-work, from which a killed call is taken back.
 */
#ifndef VXSTALL_PATCH_JOURNAL_H
#define VXSTALL_PATCH_JOURNAL_H

#include "patch/tree.h"

bool journal_is_open(const char *checkout);

/* Takes back what a killed call has written. */
bool journal_recover(const char *checkout, GError **err);

/* Refuses a change to a link, or to anything else that is not a text file. */
bool journal_check(struct tree *tree, GError **err);

/* The tree's source is the checkout. A path with no contents is removed. */
bool journal_commit(struct tree *tree, GError **err);

#endif
