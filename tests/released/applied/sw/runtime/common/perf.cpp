#include "vortex2_internal.h"
#include "scrb_report.h"

static int calc_percent(uint64_t count, uint64_t whole)
{
    return whole ? int(std::lround(double(count) / double(whole) * 100)) : 0;
}

struct CoreCounters { // stand-in
    uint64_t cycles{0};
    uint64_t stall_scrb{0};
  uint64_t scrb_fpu = 0;
  uint64_t scrb_lsu = 0;
  uint64_t scrb_sfu = 0;
};

static void print_scrb_attribution(FILE *stream, int core_id, const CoreCounters &counters) {
  vx::write_scrb_report(stream, core_id, counters, calc_percent);
}

static void print_metric_list(FILE *stream, const char *prefix, int scrb)
{
    std::fprintf(stream, "PERF: %sstalls: fetch=0%%, scrb=%d%%, opds=0%%\n", prefix, scrb);
}

int standin_report(const Device &hdevice, FILE *stream, uint64_t cycles)
{
    const uint32_t mpm_class = 1;
    const uint64_t cores = hdevice.size();
    [[maybe_unused]] const uint64_t issue_width = 1;
    CoreCounters tot;
    tot.cycles = cycles * cores;
    for (uint32_t core_id = 0; core_id < cores; core_id++) {
        CoreCounters c;
        c.cycles = cycles;
        vx_device_mpm_query(hdevice, mpm_class, VX_CSR_MPM_STALL_SCRB, core_id, &c.stall_scrb);
      CHECK_ERR(vx_device_mpm_query(hdevice, mpm_class, VX_CSR_MPM_SCRB_FPU, core_id, &c.scrb_fpu), { return err; });
      CHECK_ERR(vx_device_mpm_query(hdevice, mpm_class, VX_CSR_MPM_SCRB_LSU, core_id, &c.scrb_lsu), { return err; });
      CHECK_ERR(vx_device_mpm_query(hdevice, mpm_class, VX_CSR_MPM_SCRB_SFU, core_id, &c.scrb_sfu), { return err; });
        if (cores > 1) {
            char prefix[32];
            std::snprintf(prefix, sizeof prefix, "core%u: ", core_id);
            const int stall_metrics = calc_percent(c.stall_scrb, cycles);
            print_metric_list(stream, prefix, stall_metrics);
        print_scrb_attribution(stream, core_id, c);
            std::fprintf(stream, "PERF: %sinstrs=100, cycles=%" PRIu64 ", IPC=0\n", prefix, cycles);
        }
        tot.stall_scrb = tot.stall_scrb + c.stall_scrb;
      tot.scrb_fpu += c.scrb_fpu;
      tot.scrb_lsu += c.scrb_lsu;
      tot.scrb_sfu += c.scrb_sfu;
    }
    const int global_stalls = calc_percent(tot.stall_scrb, cycles * cores);
    print_metric_list(stream, "", global_stalls);
    print_scrb_attribution(stream, -1, tot);
    std::fprintf(stream, "PERF: instrs=%" PRIu64 ", cycles=%" PRIu64 ", IPC=0\n", 100 * cores,
                 cycles);
    return 0;
}
