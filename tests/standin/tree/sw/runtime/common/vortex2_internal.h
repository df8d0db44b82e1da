#ifndef STANDIN_INTERNAL_H
#define STANDIN_INTERNAL_H

#include "VX_types.h" // stand-in
#include "core.h"     // stand-in

#include <cinttypes>
#include <cmath>
#include <cstdio>

using Device = std::vector<vortex::Core>;

#define CHECK_ERR(call, on_error) \
    if (int err = (call))         \
    on_error

inline int vx_device_mpm_query(const Device &device, uint32_t perf_class, uint32_t address,
                               uint32_t core, uint64_t *value)
{
    *value = device.at(core).read_counter(perf_class, address);
    return 0;
}

int standin_report(const Device &hdevice, FILE *stream, uint64_t cycles);

#endif
