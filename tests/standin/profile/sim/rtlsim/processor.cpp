#include "dram_sim.h" // stand-in

// This stands for setting device_ to start with 1.
