#include "process/process.h"

#include "base/file.h"
#include "base/text.h"
#include "unit.h"

static bool is_noise(const char *line)
{
    return !strstr(line, "result");
}

TEST(every_result_stays_whole_wherever_the_dropping_of_noise_starts)
{
    static const char script[] =
        "for i in $(seq 200); do yes 'a line of noise.' | head -n 999;"
        " echo \"result $i\"; done | dd bs=4099 iflag=fullblock status=none";
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    for (size_t limit = 300000; limit < 400000; limit += 33331) {
        g_autofree char *log = g_strdup_printf("%s/%zu", folder, limit);
        struct process process = {ARGV("sh", "-c", script), .max_output = limit,
                                  .is_noise = is_noise};
        struct process_end end;
        assert_true(process_run(&process, log, &end, NULL));
        assert_int_equal(end.ending, ENDING_EXITED);
        g_autofree char *text = file_read_in(log, NULL);
        for (int i = 1; i <= 200; i++) {
            g_autofree char *line = g_strdup_printf("\nresult %d\n", i);
            assert_non_null(strstr(text, line));
        }
    }
    file_remove_tree(folder);
}

RUN_TESTS(cmocka_unit_test(every_result_stays_whole_wherever_the_dropping_of_noise_starts))
