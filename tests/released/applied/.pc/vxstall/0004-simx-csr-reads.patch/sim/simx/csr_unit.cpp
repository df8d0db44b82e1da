#include "VX_types.h" // stand-in
#include "core.h"     // stand-in

#define CSR_READ_64(address, counter) \
    case address:                     \
        return counter

uint64_t vortex::Core::read_counter(uint32_t perf_class, uint32_t addr) const
{
    const PerfStats &core_perf = perf_stats_;
    switch (+perf_class) {
    case +VX_DCR_MPM_CLASS_CORE: {
        switch (+addr) {
            CSR_READ_64(VX_CSR_MPM_STALL_SCRB, +core_perf.scrb_stalls);
        }
    } break; // stand-in
    case +VX_DCR_MPM_CLASS_ICACHE:
        break;
    }
    return 0;
}
