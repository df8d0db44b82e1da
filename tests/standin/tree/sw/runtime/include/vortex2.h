/* The shapes of the runtime calls that the microtests' host makes, so that CI can run it. */
#ifndef STANDIN_VORTEX2_H
#define STANDIN_VORTEX2_H

#include <stdint.h>
#include <stdio.h>

typedef void *vx_device_h, *vx_module_h, *vx_kernel_h, *vx_queue_h, *vx_buffer_h;
typedef int vx_result_t;

enum { VX_SUCCESS, VX_QUEUE_PRIORITY_NORMAL, VX_MEM_READ_WRITE, VX_TIMEOUT_INFINITE };
enum { VX_ISA_STD_F = 2, VX_ISA_EXT_TCU = 4 };
enum { VX_CAPS_NUM_CORES, VX_CAPS_NUM_WARPS, VX_CAPS_NUM_THREADS };
enum { VX_CAPS_ISA_FLAGS = 3, VX_CAPS_VM_SUPPORT, VX_CAPS_ISSUE_WIDTH };

typedef struct standin_queue {
    size_t struct_size, priority;
} vx_queue_info_t;

typedef struct standin_launch {
    size_t struct_size, args_size;
    void *kernel, *args_host;
    uint32_t ndim, grid_dim[3], block_dim[3];
} vx_launch_info_t;

int vx_device_open(int, void **);
int vx_device_query(void *, uint32_t, uint64_t *);
int vx_device_mpm_query(void *, uint32_t, uint32_t, uint32_t, uint64_t *);
int vx_device_dump_perf(void *, FILE *);
int vx_module_load_bytes(void *, const void *, size_t, void **);
int vx_module_get_kernel(void *, const char *, void **);
int vx_queue_create(void *, const vx_queue_info_t *, void **);
int vx_queue_finish(void *, int);
int vx_buffer_reserve(void *, uint64_t, uint64_t, int, void **);
int vx_enqueue_write(void *, void *, int, const void *, size_t, int, void *, void *);
int vx_enqueue_read(void *, void *, void *, int, size_t, int, void *, void *);
int vx_enqueue_launch(void *, const vx_launch_info_t *, int, void *, void *);

#endif
