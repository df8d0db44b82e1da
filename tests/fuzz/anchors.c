#include "fuzz.h"

#include "base/file.h"
#include "patch/resolve.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(patch_t) patch = patch_parse("fuzz", text, NULL);
    g_autoptr(tree_t) tree = tree_new(file_read_in, "tests/standin/tree");
    if (patch)
        g_free(resolve_patch(patch, tree, NULL));
    return 0;
}
