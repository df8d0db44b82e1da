#include "kernels.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>
#include <vortex2.h>

// Runs the kernel on one block. False if any call fails.
static bool run(job_t job, const std::vector<uint32_t> &next, std::vector<uint32_t> &results)
{
    vx_device_h device;
    vx_queue_h queue;
    vx_module_h module;
    vx_buffer_h input, output;
    vx_queue_info_t queue_info = {};
    vx_launch_info_t launch = {};
    queue_info.struct_size = sizeof queue_info;
    launch.struct_size = sizeof launch;
    launch.args_host = &job;
    launch.args_size = sizeof job;
    launch.ndim = launch.grid_dim[0] = 1;
    launch.block_dim[0] = THREADS;
    launch.lmem_size = 4 * LOCAL_WORDS;
    return !(vx_device_open(0, &device) || vx_queue_create(device, &queue_info, &queue) ||
             vx_buffer_create(device, 4 * WORDS, VX_MEM_READ_WRITE, &input) ||
             vx_buffer_create(device, 4 * THREADS, VX_MEM_READ_WRITE, &output) ||
             vx_buffer_address(input, &job.next) || vx_buffer_address(output, &job.results) ||
             vx_module_load_file(device, "kernel.vxbin", &module) ||
             vx_module_get_kernel(module, "main", &launch.kernel) ||
             vx_enqueue_write(queue, input, 0, next.data(), 4 * WORDS, 0, NULL, NULL) ||
             vx_enqueue_launch(queue, &launch, 0, NULL, NULL) ||
             vx_enqueue_read(queue, results.data(), output, 0, 4 * THREADS, 0, NULL, NULL) ||
             vx_queue_finish(queue, VX_TIMEOUT_INFINITE) || vx_device_dump_perf(device, stdout) ||
             vx_queue_release(queue) || vx_device_release(device));
}

int main(int argc, char **argv)
{
    const std::vector<std::string> names = {"divide", "chase",  "banks", "tail", "jumps",
                                            "evict",  "modulo", "sine",  "clear"};
    auto name = std::find(names.begin(), names.end(), argc == 2 ? argv[1] : "");
    if (name == names.end()) {
        std::puts("name a kernel: divide, chase, banks, tail, jumps, evict, modulo, sine or clear");
        return 2;
    }
    job_t job = {0, 0, kernel_t(name - names.begin())};
    std::vector<uint32_t> next(WORDS), results(THREADS), local(LOCAL_WORDS);
    std::iota(next.begin(), next.end(), 1);
    bool right = run(job, next, results);
    for (uint32_t me = 0; me < THREADS; me++)
        right = right && results[me] == work(job.kernel, me, next.data(), local.data());
    std::puts(right ? "PASSED!" : "FAILED!");
    return !right;
}
