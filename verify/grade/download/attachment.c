#include "grade/download/attachment.h"

#include "base/text.h"

#define TEXT "(txt|md|log|diff|patch|c|cc|cpp|h|hpp|sv|svh|v|vh|toml|sh|py|mk|out)"

enum attachment attachment_kind(const char *name)
{
    static const char *const patterns[] = {
        [ATTACHMENT_COMPRESSED] = "(?i)\\." TEXT "(-\\d+)?\\.(gz|bz2|xz|zst)$",
        [ATTACHMENT_TAR] = "(?i)\\.(tar|tgz|tbz2|txz|tar(-\\d+)?\\.(gz|bz2|xz|zst))$",
        [ATTACHMENT_7Z] = "(?i)\\.7z$",
        [ATTACHMENT_ZIP] = "(?i)\\.zip$",
        [ATTACHMENT_SOURCE] = "(?i)^[^.]+$|\\." TEXT "$",
        [ATTACHMENT_HTML] = "(?i)\\.html?$",
        [ATTACHMENT_PDF] = "(?i)\\.pdf$",
        [ATTACHMENT_TEXT] = "(?i)\\.txt$",
    };
    for (enum attachment kind = ATTACHMENT_TEXT; kind > ATTACHMENT_OTHER; kind--)
        if (text_matches(patterns[kind], name))
            return kind;
    return ATTACHMENT_OTHER;
}

char *attachment_new(const char *number, const char *name)
{
    g_autofree char *printable = g_strdelimit(text_printable(name), "\n", ' ');
    return g_strconcat(number, "_", printable, NULL);
}

char *attachment_number(const char *attachment)
{
    return g_strndup(attachment, strcspn(attachment, "_"));
}

const char *attachment_name(const char *attachment)
{
    const char *end = strchrnul(attachment, '_');
    return *end ? end + 1 : end;
}

/* Of two that are as easy to read, the later upload is the one that Canvas still shows. */
int attachment_compare(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    int harder = (int)attachment_kind(attachment_name(second)) -
                 (int)attachment_kind(attachment_name(first));
    return harder ? harder : strverscmp(second, first);
}
