// The reference of the variant whose seed is 2. Prints a report of the counts 100, 10, 20 and 30.
#include "rule_test.h"

int main()
{
    test_rule({{FPU, 0xB18}, {ALU, 0xB1F}, {SFU, 0xB19}});
    Device device(1);
    auto &stats = device[0].perf_stats_;
    stats.scrb_stalls = 100;
    stats.scrb_fpu = 10;
    stats.scrb_alu = 20;
    stats.scrb_sfu = 30;
    standin_report(device, stdout, 100);
    return 0;
}
