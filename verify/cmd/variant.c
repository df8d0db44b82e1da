#include "grade/variant/variant.h"

#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"

#include <sys/stat.h>

static int act(struct variant_choices choices, const char *out, int argc, GError **err)
{
    if (argc != 1 || !out || !*out)
        return USAGE(err, "variant needs --out, and no operand");
    g_autoptr(GPtrArray) names = file_list(out, NULL);
    if (file_exists_in(out, NULL) && (!names || names->len))
        return USAGE(err, "%s is not empty; name a new or empty folder", out);
    const char *const given[] = {choices.warp, choices.operands, choices.remainder, choices.line};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i] && strpbrk(given[i], "\r\n"))
            return USAGE(err, "each choice is one line");
    g_autofree char *drawn = g_uuid_string_random();
    if (!choices.seed)
        choices.seed = drawn;
    g_autofree char *summary = NULL;
    g_autoptr(assignment_t) handout = assignment_load(NULL, err);
    if (!handout)
        return EXIT_TROUBLE;
    g_autoptr(tree_t) files = variant_make(handout, &choices, &summary, err);
    if (!files)
        return EXIT_TROUBLE;
    if (!file_make_folder(out, err))
        return EXIT_TROUBLE;
    if (chmod(out, 0700) != 0) {
        (void)FAIL_ERRNO(err, out);
        return EXIT_TROUBLE;
    }
    if (!tree_write(files, out, err))
        return EXIT_TROUBLE;
    g_autofree char *text = g_strdup_printf("%s\nHand out %s/" VARIANT_STUDENT
                                            ", and keep the rest private: it holds the solution.\n",
                                            summary, out);
    return cmd_finish(text, err);
}

int cmd_variant(int argc, char **argv, GError **err)
{
    struct variant_choices choices = {0};
    char *out = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("out", &out, "A new folder for it", "DIR"),
        OPTION_TEXT("seed", &choices.seed, "Decides what you do not choose (default: a new secret)",
                    "TEXT"),
        OPTION_TEXT("warp", &choices.warp, "The blocked warp that decides: lowest or highest",
                    "WHICH"),
        OPTION_TEXT("operands", &choices.operands, "Their order, as in rs2,rd,rs3,rs1", "LIST"),
        OPTION_TEXT("remainder", &choices.remainder, "The unit without a counter: alu, lsu or sfu",
                    "UNIT"),
        OPTION_TEXT("line", &choices.line,
                    "What is printed, with {stalls}, {alu}, {fpu}, {lsu} and {sfu}", "TEXT"),
        {0},
    };
    const struct usage usage = {
        .summary = "Makes a private version of the assignment: its specification, a reference "
                   "series,\nthe rubric, and the files of the students' own check.",
        .example = "vxstall variant --out spring"};
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(choices, out, argc, err);
    cmd_free_options(options);
    return status;
}
