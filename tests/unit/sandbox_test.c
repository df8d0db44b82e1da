#include "grade/build/sandbox.h"

#include "base/file.h"
#include "unit.h"

#include <string.h>

TEST(the_advice_names_what_stops_bubblewrap)
{
    g_autofree char *settings = g_dir_make_tmp(NULL, NULL);
    assert_non_null(strstr(sandbox_advice(NULL, settings), "not installed"));
    file_write_in(settings, "kernel/apparmor_restrict_unprivileged_userns", "0\n", NULL);
    file_write_in(settings, "user/max_user_namespaces", "0\n", NULL);
    assert_non_null(strstr(sandbox_advice("bwrap", settings), "user.max_user_namespaces"));
    file_write_in(settings, "kernel/apparmor_restrict_unprivileged_userns", "1\n", NULL);
    assert_non_null(strstr(sandbox_advice("bwrap", settings), "/etc/apparmor.d/bwrap"));
    file_remove_tree(settings);
}

RUN_TESTS(cmocka_unit_test(the_advice_names_what_stops_bubblewrap))
