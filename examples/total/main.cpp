#include "job.h"

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>
#include <vortex2.h>

static void must(vx_result_t result)
{
    if (result != VX_SUCCESS) {
        std::printf("total: %s\nFAILED!\n", vx_result_string(result));
        std::exit(1);
    }
}

int main()
{
    job_t job = {0, 0, 16, 1024};
    std::vector<uint32_t> numbers(job.threads * job.share), sums(job.threads);
    std::iota(numbers.begin(), numbers.end(), 1);

    vx_device_h device;
    vx_queue_h queue;
    vx_queue_info_t queue_info = {};
    queue_info.struct_size = sizeof queue_info;
    must(vx_device_open(0, &device));
    must(vx_queue_create(device, &queue_info, &queue));

    vx_buffer_h input, output;
    must(vx_buffer_create(device, 4 * numbers.size(), VX_MEM_READ, &input));
    must(vx_buffer_create(device, 4 * sums.size(), VX_MEM_WRITE, &output));
    must(vx_buffer_address(input, &job.numbers));
    must(vx_buffer_address(output, &job.sums));

    vx_module_h module;
    vx_launch_info_t launch = {};
    must(vx_module_load_file(device, "kernel.vxbin", &module));
    must(vx_module_get_kernel(module, "main", &launch.kernel));
    launch.struct_size = sizeof launch;
    launch.args_host = &job;
    launch.args_size = sizeof job;
    launch.ndim = launch.grid_dim[0] = 1;
    launch.block_dim[0] = job.threads;

    must(vx_enqueue_write(queue, input, 0, numbers.data(), 4 * numbers.size(), 0, NULL, NULL));
    must(vx_enqueue_launch(queue, &launch, 0, NULL, NULL));
    must(vx_enqueue_read(queue, sums.data(), output, 0, 4 * sums.size(), 0, NULL, NULL));
    must(vx_queue_finish(queue, VX_TIMEOUT_INFINITE));
    must(vx_device_dump_perf(device, stdout));
    must(vx_queue_release(queue));
    must(vx_device_release(device));

    bool right = std::accumulate(sums.begin(), sums.end(), 0U) ==
                 std::accumulate(numbers.begin(), numbers.end(), 0U);
    std::puts(right ? "PASSED!" : "FAILED!");
    return !right;
}
