#include "base/input.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define UTF16_LITTLE_MARK "\xff\xfe"
#define UTF16_BIG_MARK "\xfe\xff"
#define MAX_BYTES_PER_UNIT 3 /* of UTF-8, for one unit of UTF-16 */

struct input {
    char *path;
    gzFile file; /* NULL if it has a reader */
    input_reader *reader;
    void *data;
    int utf16;          /* its byte order, or 0 */
    char pending[8192]; /* read from the file and not yet handed on */
    size_t pending_size;
};

static gssize read_bytes(struct input *input, char *buffer, size_t size, GError **err)
{
    if (input->reader) {
        gssize count = input->reader(input->data, buffer, size);
        if (count < 0) {
            error_set(err, ERROR_OTHER, "%s cannot be read", input->path);
            return -1;
        }
        return count;
    }
    int got = gzread(input->file, buffer, (unsigned)size);
    int status = Z_OK;
    if (got <= 0)
        gzerror(input->file, &status);
    if (status == Z_OK)
        return got;
    error_set(err, ERROR_OTHER, "%s: %s", input->path,
              status == Z_ERRNO ? g_strerror(errno) : "the gzip data is damaged or cut short");
    return -1;
}

static void drop_pending(struct input *input, size_t count)
{
    input->pending_size -= count;
    memmove(input->pending, input->pending + count, input->pending_size);
}

/* Drops mark if the pending bytes start with it. */
static bool skip_mark(struct input *input, const char *mark)
{
    if (memcmp(input->pending, mark, strlen(mark)) != 0)
        return false;
    drop_pending(input, strlen(mark));
    return true;
}

/* Looks for a byte order mark. Takes over input. */
static struct input *start(struct input *input, const char *path, GError **err)
{
    input->path = g_strdup(path);
    gssize got = read_bytes(input, input->pending, strlen(UTF8_MARK), err);
    if (got < 0) {
        input_close(input);
        return NULL;
    }
    input->pending_size = (size_t)got;
    if (skip_mark(input, UTF16_LITTLE_MARK))
        input->utf16 = G_LITTLE_ENDIAN;
    else if (skip_mark(input, UTF16_BIG_MARK))
        input->utf16 = G_BIG_ENDIAN;
    else
        skip_mark(input, UTF8_MARK);
    return input;
}

struct input *input_open(const char *path, GError **err)
{
    int fd;
    if (g_str_equal(path, "-"))
        fd = dup(STDIN_FILENO);
    else
        fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        (void)FAIL_ERRNO(err, path);
        return NULL;
    }
    struct input *input = g_new0(struct input, 1);
    input->file = gzdopen(fd, "rb");
    return start(input, path, err);
}

struct input *input_open_reader(const char *name, input_reader *reader, void *data, GError **err)
{
    struct input *input = g_new0(struct input, 1);
    input->reader = reader;
    input->data = data;
    return start(input, name, err);
}

void input_close(struct input *input)
{
    gzclose(input->file);
    g_free(input->path);
    g_free(input);
}

/* iconv would load a module of the C library, which the single executable cannot. */
static gssize read_utf16(struct input *input, char *buffer, size_t size, GError **err)
{
    gssize got = read_bytes(input, input->pending + input->pending_size,
                            sizeof input->pending - input->pending_size, err);
    if (got < 0)
        return -1;
    input->pending_size += (size_t)got;
    gunichar2 units[sizeof input->pending / 2];
    size_t count = MIN(input->pending_size / 2, size / MAX_BYTES_PER_UNIT);
    memcpy(units, input->pending, 2 * count);
    if (input->utf16 != G_BYTE_ORDER)
        for (size_t i = 0; i < count; i++)
            units[i] = GUINT16_SWAP_LE_BE(units[i]);
    glong used = 0;
    glong written = 0;
    g_autofree char *text = g_utf16_to_utf8(units, (glong)count, &used, &written, NULL);
    if (!text) {
        error_set(err, ERROR_OTHER, "%s: the UTF-16 text is damaged", input->path);
        return -1;
    }
    /* GLib stops at a zero unit. The text's own terminator is handed on in its place. */
    if ((size_t)used < count && units[used] == 0) {
        used++;
        written++;
    }
    memcpy(buffer, text, (size_t)written);
    drop_pending(input, 2 * (size_t)used);
    return written;
}

gssize input_read(struct input *input, char *buffer, size_t size, GError **err)
{
    if (input->utf16)
        return read_utf16(input, buffer, size, err);
    size_t held = input->pending_size;
    memcpy(buffer, input->pending, held);
    input->pending_size = 0;
    gssize got = read_bytes(input, buffer + held, size - held, err);
    return got < 0 ? -1 : got + (gssize)held;
}

/* A carriage return ends a line, and a line feed directly after one adds nothing. */
static void append_with_line_feeds(GString *text, const char *bytes, size_t size, bool after_return)
{
    const char *end = bytes + size;
    while (bytes < end) {
        if (after_return && *bytes == '\n')
            bytes++;
        const char *stop = memchr(bytes, '\r', (size_t)(end - bytes));
        g_string_append_len(text, bytes, (stop ? stop : end) - bytes);
        if (!stop)
            return;
        g_string_append_c(text, '\n');
        bytes = stop + 1;
        after_return = true;
    }
}

char *input_read_text(struct input *input, GError **err)
{
    g_autoptr(GString) text = g_string_new("");
    char buffer[16384];
    char previous = '\0';
    for (;;) {
        gssize got = input_read(input, buffer, sizeof buffer, err);
        if (got < 0)
            return NULL;
        if (got == 0)
            return g_string_free(g_steal_pointer(&text), false);
        if (text->len > INPUT_MAX_BYTES || memchr(buffer, '\0', (size_t)got)) {
            error_set(err, ERROR_REFUSED, "%s: not a text file of at most %d MiB", input->path,
                      INPUT_MAX_BYTES >> 20);
            return NULL;
        }
        append_with_line_feeds(text, buffer, (size_t)got, previous == '\r');
        previous = buffer[got - 1];
    }
}

char *input_read_all(const char *path, GError **err)
{
    g_autoptr(input_t) input = input_open(path, err);
    if (!input)
        return NULL;
    return input_read_text(input, err);
}
