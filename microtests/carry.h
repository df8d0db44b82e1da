/* Whether a counter keeps its high half. No simulation is long enough to count to 2^32. */
#ifndef VXSTALL_MICROTESTS_CARRY_H
#define VXSTALL_MICROTESTS_CARRY_H

#include <vortex2.h>

enum carry { CARRY_NOT_FOUND = -1, CARRY_LOST, CARRY_KEPT };

/*
 * The model runs in our process. This finds the counter of core 0 in its memory, sets bit 32 there
 * and reads it again. The model must be idle.
 */
enum carry carry_probe(vx_device_h device, uint32_t class, uint32_t address);

#endif
