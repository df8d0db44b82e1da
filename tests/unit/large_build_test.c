#include "grade/testbench/testbench.h"

#include "process/process.h"
#include "unit.h"

TEST(code_that_could_depend_on_the_build_or_the_warps_calls_for_the_large_debug_build)
{
    for (const char *const *line =
             ARGV("assert(unit);", "__assert(w, \"\");", "#ifndef NDEBUG", "DT(4, trace);",
                  "mask |= 1u << w;", "mask |= (uint32_t(1) << w);", "uint8_t blocked;",
                  "std::bitset<N> seen;", "if (w < 4) {", "FUType units[32];", "w & 0xf", "w & 3",
                  "FUType units[VX_CFG_NUM_THREADS];");
         *line; line++)
        assert_true(code_needs_large_build("sim/simx/core.cpp", *line));
    assert_true(code_needs_large_build("sw/runtime/common/perf.cpp", "assert(total);"));
}

TEST(plain_code_does_not)
{
    for (const char *const *line =
             ARGV("uint64_t scrb_fpu = 0;", "if (first < 0) { // assert at 32 warps",
                  "for (int i = 0; i < 3; ++i)", "FUType units[VX_CFG_NUM_WARPS << ID_BITS];");
         *line; line++)
        assert_false(code_needs_large_build("sim/simx/core.cpp", *line));
    assert_false(code_needs_large_build("sw/runtime/common/perf.cpp", "char text[100];"));
    assert_false(code_needs_large_build("VX_types.toml", "VX_CSR_MPM_SCRB_FPU = 0xB18"));
}

RUN_TESTS(cmocka_unit_test(
              code_that_could_depend_on_the_build_or_the_warps_calls_for_the_large_debug_build),
          cmocka_unit_test(plain_code_does_not))
