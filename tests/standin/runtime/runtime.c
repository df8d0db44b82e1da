/*
 * A stand-in for libvortex.so, against which CI runs the programs in microtests/. It executes
 * nothing: a counter reads as a function of the iterations, its address and the core. The variable
 * STANDIN_RUNTIME makes a launch print without pause, crash, hang, or keep a counter too narrow.
 */
#include <vortex2.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CORES 2
#define FPU_COUNTER 0xB18
#define IMAGE_HEADER 16
#define STALLS_PER_ITERATION 70001

static struct device {
    uint64_t iterations;
    uint64_t lookalike; /* equals the counter, and is something that the runtime needs */
    uint64_t fpu_stalls;
    uint32_t first_word; /* of the kernel */
} * device;

static int is_told(const char *word)
{
    const char *words = getenv("STANDIN_RUNTIME");
    return words && strstr(words, word);
}

int vx_device_open(int index, void **handle)
{
    *handle = device = calloc(1, sizeof *device);
    return index || !device || is_told("no-device");
}

int vx_device_query(void *handle, uint32_t id, uint64_t *value)
{
    *value = id == VX_CAPS_NUM_CORES ? CORES : 4;
    return !handle;
}

int vx_device_mpm_query(void *handle, uint32_t class, uint32_t address, uint32_t core,
                        uint64_t *value)
{
    if (device->lookalike != STALLS_PER_ITERATION * device->iterations)
        abort();
    *value = device->iterations * (address % 32) + 100ULL * class + core;
    if (address == FPU_COUNTER && class == 1)
        *value = is_told("narrow") ? (uint32_t)device->fpu_stalls : device->fpu_stalls;
    return !handle;
}

/* As Vortex's does, this takes all its figures from the two queries, which a program may replace.
 */
int vx_device_dump_perf(void *handle, FILE *stream)
{
    uint64_t cores = 0;
    uint64_t width = 0;
    uint64_t flags = 0;
    vx_device_query(handle, VX_CAPS_NUM_CORES, &cores);
    vx_device_query(handle, VX_CAPS_ISSUE_WIDTH, &width);
    vx_device_query(handle, VX_CAPS_ISA_FLAGS, &flags);
    const char *class = getenv("VORTEX_PROFILING");
    (void)fprintf(stream, "PERF: class=%s width=%" PRIu64 " fpu=%d", class ? class : "none", width,
                  (flags & VX_ISA_STD_F) != 0);
    for (uint32_t core = 0; core < cores; core++) {
        uint64_t stalls = 0;
        vx_device_mpm_query(handle, 1, 0xB0A, core, &stalls);
        if (!stalls)
            abort();
        (void)fprintf(stream, " %" PRIu64, stalls);
    }
    return fputc('\n', stream) == EOF;
}

int vx_module_load_bytes(void *handle, const void *image, size_t size, void **module)
{
    memcpy(&device->first_word, (const char *)image + IMAGE_HEADER, sizeof device->first_word);
    *module = handle;
    return size <= IMAGE_HEADER;
}

int vx_module_get_kernel(void *module, const char *name, void **kernel)
{
    *kernel = module;
    return strcmp(name, "main") != 0;
}

int vx_queue_create(void *handle, const vx_queue_info_t *info, void **queue)
{
    *queue = handle;
    return info->struct_size != sizeof *info;
}

int vx_buffer_reserve(void *handle, uint64_t address, uint64_t size, int access, void **buffer)
{
    *buffer = handle;
    return !address || !size || access != VX_MEM_READ_WRITE;
}

int vx_enqueue_launch(void *queue, const vx_launch_info_t *info, int waits, void *events,
                      void *done)
{
    device->iterations = *(const uint32_t *)info->args_host;
    device->lookalike = device->fpu_stalls = STALLS_PER_ITERATION * device->iterations;
    (void)fprintf(stderr, "the model starts\n");
    for (long line = 0; is_told("noise") && line < 1000000; line++)
        printf("MICRO noise 1 ok 0 warp 0 is blocked\n");
    printf("PROFILE: wait: pc=0x80000004, producer=0x80000000, register=x6, first=7, warps=9\n"
           "PROFILE: wait: pc=0x80000008, producer=0x80000000, register=x6, first=50, warps=50\n");
    if (is_told("crash"))
        abort();
    while (is_told("hang"))
        pause();
    return !queue || waits || events || done || info->grid_dim[0] != CORES;
}

int vx_enqueue_write(void *queue, void *buffer, int offset, const void *bytes, size_t size,
                     int waits, void *events, void *done)
{
    return !queue || !buffer || offset || !bytes || !size || waits || events || done;
}

/* The kernel's first instruction stands for what it leaves in memory. */
int vx_enqueue_read(void *queue, void *bytes, void *buffer, int offset, size_t size, int waits,
                    void *events, void *done)
{
    memcpy(bytes, &device->first_word, sizeof device->first_word);
    return !queue || !buffer || offset || !size || waits || events || done;
}

int vx_queue_finish(void *queue, int timeout)
{
    return !queue || timeout != VX_TIMEOUT_INFINITE;
}
