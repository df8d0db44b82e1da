#include "base/text.h"
#include "cmd/cmd.h"
#include "process/process.h"
#include "vortex/run/checkout.h"

/* Where the student's history leaves the handout's tag, or without that tag, their last commit. */
static char *starting_point(const char *checkout)
{
    char *commit = process_output(checkout, ARGV("git", "merge-base", "HEAD", "v3.0"), NULL);
    return commit ? commit : g_strdup("HEAD");
}

static void pass_on(GPtrArray *words, const char *option, const char *value)
{
    if (value)
        g_ptr_array_add(words, g_strconcat("--", option, "=", value, NULL));
}

int cmd_check(int argc, char **argv, GError **err)
{
    g_autofree char *from = NULL;
    g_autofree char *part = NULL;
    g_autofree char *build = NULL;
    g_autofree char *prepare = NULL;
    g_autofree char *out = NULL;
    g_autofree char *variant = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("part", &part, "Check only SimX and the runtime", "a"),
        OPTION_TEXT("from", &from, "The commit that you started from (default: v3.0)", "REF"),
        OPTION_VARIANT(&variant),
        OPTION_BUILD(&build),
        OPTION_PREPARE(&prepare),
        OPTION_TEXT("out", &out, "Where the builds are kept (default: in ~/.cache/vxstall)", "DIR"),
        {0},
    };
    struct usage usage = {"[CHECKOUT]",
                          "Runs the grader's checks on your own work, in a copy of your checkout.\n"
                          "Exit code: 0 no mistake was found, 1 one was, 2 wrong usage or a fault.",
                          "vxstall check --part a", false};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    g_autofree char *checkout = argc <= 2 ? checkout_find(argc == 2 ? argv[1] : ".") : NULL;
    if (!checkout)
        return USAGE(err, "run this in your Vortex checkout, or name it");
    g_autofree char *digest = text_digest(checkout);
    if (!out)
        out = g_build_filename(g_get_user_cache_dir(), "vxstall", digest, NULL);
    if (!from)
        from = starting_point(checkout);
    /* A build folder outside the checkout is known only when we are in it. */
    if (!build && argc == 1 && g_file_test("config.mk", G_FILE_TEST_EXISTS))
        build = g_get_current_dir();
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup("grade"));
    for (const GOptionEntry *option = options; option->long_name; option++)
        pass_on(words, option->arg_data == &from ? "self-check" : option->long_name,
                *(char **)option->arg_data);
    g_ptr_array_add(words, g_strdup(checkout));
    g_ptr_array_add(words, NULL);
    g_autofree char **copy = g_memdup2(words->pdata, words->len * sizeof(char *));
    return cmd_grade((int)words->len - 1, copy, err);
}
