#include "core.h" // stand-in

// Here the delay would be the latency_of a trace.
