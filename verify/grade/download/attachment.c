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
    enum attachment kind = name ? ATTACHMENT_TEXT : ATTACHMENT_OTHER;
    while (kind > ATTACHMENT_OTHER && !text_matches(patterns[kind], name))
        kind--;
    return kind;
}
