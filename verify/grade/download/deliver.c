#include "grade/download/deliver.h"

#include "base/file.h"
#include "base/memory.h"

#include <unistd.h>

/* The disk is asked for room only before a member of more bytes than this. */
#define LARGE_MEMBER (1 << 20)

/* A hand-in whose members are still being read from the download. */
struct pending_handin {
    struct handin *handin;
    guint saved; /* how many of its uploads, which are in the order of their members */
    GError *fault;
};

static struct upload *upload_at(const struct handin *handin, guint index)
{
    return &g_array_index(handin->uploads, struct upload, index);
}

/* Goes by the sizes that the zip declares, so that nothing of an oversized hand-in is written. */
static bool is_too_large(const struct download *download, const struct handin *handin)
{
    int64_t size = 0;
    for (guint i = 0; i < handin->uploads->len; i++)
        size += CLAMP(download_member(download, upload_at(handin, i)->member)->size, 0,
                      HANDIN_MAX_BYTES + 1);
    return size > HANDIN_MAX_BYTES || handin->uploads->len > HANDIN_MAX_FILES;
}

static void save(struct download *download, struct upload *upload, const char *scratch,
                 GError **fault)
{
    const struct member *member = download_member(download, upload->member);
    if (upload->state != UPLOAD_READY || *fault)
        return;
    if (member->path) {
        upload->path = g_strdup(member->path);
        return;
    }
    /* No name from an archive reaches the disk. */
    upload->path = g_strdup_printf("%s/%u", scratch, upload->member);
    if (member->size > LARGE_MEMBER && file_disk_is_full(scratch, (uint64_t)member->size)) {
        error_set(fault, ERROR_OTHER, "%s has no room for %s", scratch, upload->name);
        return;
    }
    if (download_save(download, upload->member, upload->path, fault))
        return;
    if (error_is_refusal(*fault)) {
        upload->state = UPLOAD_DAMAGED;
        g_clear_error(fault);
    }
}

static void remove_saved(const struct handin *handin)
{
    for (guint i = 0; i < handin->uploads->len; i++)
        if (upload_at(handin, i)->path)
            unlink(upload_at(handin, i)->path);
}

/* Reads the members in their order. owners has the hand-in of each, or NULL. */
static bool visit_when_complete(struct batch *batch, struct pending_handin *const *owners,
                                const char *scratch, handin_visitor *visit, void *data,
                                GError **err)
{
    struct download *download = batch->download;
    for (guint member = 0; member < download->members->len; member++) {
        struct pending_handin *pending = owners[member];
        if (!pending)
            continue;
        const struct handin *handin = pending->handin;
        save(download, upload_at(handin, pending->saved), scratch, &pending->fault);
        pending->saved++;
        if (pending->saved < handin->uploads->len)
            continue;
        bool goes_on = visit(batch, handin, pending->fault, data, err);
        if (download->is_zip)
            remove_saved(handin);
        if (!goes_on)
            return false;
    }
    return true;
}

bool batch_deliver(struct batch *batch, const char *scratch, handin_visitor *visit, void *data,
                   GError **err)
{
    struct download *download = batch->download;
    if (download->is_zip) {
        if (!file_make_folder(scratch, err))
            return false;
    }
    g_autofree struct pending_handin *pending = new_zeroed(batch->handins->len, sizeof *pending);
    g_autofree struct pending_handin **owners =
        new_zeroed(download->members->len, sizeof(struct pending_handin *));
    for (guint h = 0; h < batch->handins->len; h++) {
        struct handin *handin = batch->handins->pdata[h];
        pending[h].handin = handin;
        bool too_large = is_too_large(download, handin);
        for (guint i = 0; i < handin->uploads->len; i++) {
            struct upload *upload = upload_at(handin, i);
            owners[upload->member] = &pending[h];
            if (too_large)
                upload->state = UPLOAD_TOO_LARGE;
        }
    }
    bool delivered = visit_when_complete(batch, owners, scratch, visit, data, err);
    for (guint h = 0; h < batch->handins->len; h++)
        g_clear_error(&pending[h].fault);
    return delivered;
}
