#include "grade/download/deliver.h"

#include "base/file.h"

#include <unistd.h>

/* A hand-in whose members are still being read from the download. */
struct arrival {
    struct handin *handin;
    guint next; /* of its uploads, which are in the order of their members */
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
    /* No name from an archive reaches the disk. */
    upload->path =
        member->path ? g_strdup(member->path) : g_strdup_printf("%s/%u", scratch, upload->member);
    if (member->path)
        return;
    if (member->size > (1 << 20) && file_disk_is_full(scratch, (uint64_t)member->size))
        error_set(fault, ERROR_OTHER, "%s has no room for %s", scratch, upload->name);
    else if (!download_save(download, upload->member, upload->path, fault) &&
             error_is_refusal(*fault)) {
        upload->state = UPLOAD_DAMAGED;
        g_clear_error(fault);
    }
}

bool batch_deliver(struct batch *batch, const char *scratch, handin_visitor *visit, void *data,
                   GError **err)
{
    struct download *download = batch->download;
    struct arrival *arrivals = g_new0(struct arrival, batch->handins->len);
    struct arrival **owners = g_new0(struct arrival *, download->members->len);
    for (guint h = 0; h < batch->handins->len; h++) {
        struct handin *handin = arrivals[h].handin = batch->handins->pdata[h];
        bool too_large = is_too_large(download, handin);
        for (guint i = 0; i < handin->uploads->len; i++) {
            owners[upload_at(handin, i)->member] = &arrivals[h];
            upload_at(handin, i)->state =
                too_large ? UPLOAD_TOO_LARGE : upload_at(handin, i)->state;
        }
    }
    bool going = !download->is_zip || file_make_folder(scratch, err);
    for (guint member = 0; member < download->members->len && going; member++) {
        struct arrival *arrival = owners[member];
        if (!arrival)
            continue;
        const struct handin *handin = arrival->handin;
        save(download, upload_at(handin, arrival->next++), scratch, &arrival->fault);
        if (arrival->next < handin->uploads->len)
            continue;
        going = visit(batch, handin, arrival->fault, data, err);
        for (guint i = 0; i < handin->uploads->len && download->is_zip; i++)
            if (upload_at(handin, i)->path)
                unlink(upload_at(handin, i)->path);
    }
    for (guint h = 0; h < batch->handins->len; h++)
        g_clear_error(&arrivals[h].fault);
    g_free(arrivals);
    g_free(owners);
    return going;
}
