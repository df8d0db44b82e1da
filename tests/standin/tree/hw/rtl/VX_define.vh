// Stand-ins for the macros that the series uses.
`ifndef STANDIN_DEFINE
`define STANDIN_DEFINE
`include "VX_types.vh" // stand-in
`define VX_CFG_ISSUE_WIDTH 1
`define CLOG2(n) $clog2(n)
`define LOG2UP(n) ((n) < 2 ? 1 : $clog2(n))
`define UNUSED_PIN(pin) /* verilator lint_off PINCONNECTEMPTY */ .pin() /* verilator lint_on PINCONNECTEMPTY */
`define PERF_COUNTER_ADD(sum, slices, counter, bits, count, registered) assign sum.counter = slices[0].counter;
`define CSR_READ_64(address, target, counter) address: target = 64'(counter)
`endif
