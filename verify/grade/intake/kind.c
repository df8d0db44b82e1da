#include "grade/intake/kind.h"

#include "base/file.h"
#include "base/text.h"

#define SAMPLE 1024U /* bytes that must look like text */

#define BACKUP "(?:~|\\.(?:orig|bak|old|save|rej))"
#define CODE "c|cc|cpp|h|hh|hpp|inc|v|vh|sv|svh|toml"
#define MAGIC(at, text, found)                                                     \
    {                                                                              \
        .offset = (at), .bytes = (text), .size = sizeof(text) - 1, .kind = (found) \
    }

static const struct {
    size_t offset;
    const char *bytes;
    size_t size;
    enum kind kind;
} magics[] = {
    MAGIC(0, "# v2 git bundle\n", KIND_BUNDLE),
    MAGIC(0, "# v3 git bundle\n", KIND_BUNDLE),
    MAGIC(0, "%PDF-", KIND_DOCUMENT),
    MAGIC(0, "\xd0\xcf\x11\xe0", KIND_DOCUMENT),
    MAGIC(0, "\x89PNG", KIND_PICTURE),
    MAGIC(0, "\xff\xd8\xff", KIND_PICTURE),
    MAGIC(0, "GIF8", KIND_PICTURE),
    MAGIC(0, "II*\0", KIND_PICTURE),
    MAGIC(0, "MM\0*", KIND_PICTURE),
    MAGIC(8, "WEBP", KIND_PICTURE),
    MAGIC(4, "ftyp", KIND_PICTURE),
    MAGIC(0, "\177ELF", KIND_PRODUCT),
    MAGIC(0, "!<arch>\n", KIND_PRODUCT),
    MAGIC(0, "gpch", KIND_PRODUCT),
    MAGIC(0, "\xff\xfe", KIND_TEXT),
    MAGIC(0, "\xfe\xff", KIND_TEXT),
    /* uuencode, which libarchive reads. */
    MAGIC(0, "begin 6", KIND_BINARY),
    MAGIC(0, "begin-base64 ", KIND_BINARY),
};

/* A control character other than those of layout and the escape that starts a colour. */
static bool is_binary_byte(guint8 byte)
{
    return byte < '\a' || (byte > '\r' && byte < '\033');
}

enum kind kind_of_bytes(const guint8 *bytes, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (size >= magics[i].offset + magics[i].size &&
            !memcmp(bytes + magics[i].offset, magics[i].bytes, magics[i].size))
            return magics[i].kind;
    size_t blank = 0;
    while (blank < size && (!bytes[blank] || g_ascii_isspace(bytes[blank])))
        blank++;
    if (blank == size)
        return KIND_EMPTY;
    for (size_t i = 0; i < MIN(size, SAMPLE); i++)
        if (is_binary_byte(bytes[i]))
            return KIND_BINARY;
    return KIND_TEXT;
}

enum kind kind_of_name(const char *name)
{
    if (text_matches("(?i)\\.(bmp|ppm|tga|ico)$", name))
        return KIND_PICTURE;
    if (text_matches("\\.(o|d|a|so|gch|elf|bin|vxbin|dump|vcd|fst|saif|pyc|sw[op])$", name))
        return KIND_PRODUCT;
    return KIND_BINARY;
}

const char *name_is_clutter(const char *path)
{
    if (text_matches(
            "(^|/)(\\.(git|pc|svn|hg|vscode|idea|c?cache|DS_Store)|\\._[^/]*|__MACOSX|__pycache__|"
            "Thumbs\\.db)(/|$)",
            path))
        return "a tool's own file";
    if (text_matches("(^|/)(third_party|[^/]*obj_dir|runtime/obj|simx/obj|hw/syn|miscs)/", path))
        return "a library or a build product";
    return NULL;
}

char *name_plain(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(file_base_name(path), -1);
    g_autofree char *stem = text_capture("(?s)^(.*?)(?:(?:-\\d+| ?\\(\\d+\\))?(?:" BACKUP
                                         "|\\.(?:txt|gz|bz2|xz|zst|lz4|lzma|lz|z)))*$",
                                         lower);
    return file_without_copy_number(stem ? stem : lower);
}

bool name_is_code(const char *path)
{
    g_autofree char *plain = name_plain(path);
    return text_matches("\\.(" CODE ")$", plain);
}

bool name_is_work(const char *path)
{
    g_autofree char *plain = name_plain(path);
    return text_matches("\\.(" CODE "|diff|patch|bundle|zip|7z|rar|tar|tgz)$", plain);
}

bool name_is_backup(const char *path)
{
    return text_matches(BACKUP "$", path);
}

bool source_is_code(const char *path)
{
    return text_matches("^(VX_types\\.toml|(sim|sw/(runtime|common)|hw/(rtl|dpi))/"
                        "[\\w/.+-]+\\.(c|cc|cpp|h|hh|hpp|inc|v|vh|sv|svh))\\z",
                        path) &&
           !strstr(path, "..") && !strstr(path, "obj_dir/");
}
