/* Turns a file as someone saved it (gzip, a byte order mark, UTF-16) into a stream of UTF-8. */
#ifndef VXSTALL_BASE_INPUT_H
#define VXSTALL_BASE_INPUT_H

#include "base/error.h"

/* The most that input_read_all() takes. */
#define INPUT_MAX_BYTES (64 << 20)

typedef struct input input_t;

/* The path "-" is standard input. */
struct input *input_open(const char *path, GError **err);

/* A reader returns what read() would. Its bytes are not looked at for gzip. */
typedef gssize input_reader(void *data, char *buffer, size_t size);
struct input *input_open_reader(const char *name, input_reader *reader, void *data, GError **err);

void input_close(struct input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input_t, input_close)

/* Reads up to size bytes, where size is at least 16. Returns 0 at the end and -1 on an error. */
gssize input_read(struct input *input, char *buffer, size_t size, GError **err);

/* A whole text file, with every line ending turned into a line feed. */
char *input_read_text(struct input *input, GError **err);
char *input_read_all(const char *path, GError **err);

#endif
