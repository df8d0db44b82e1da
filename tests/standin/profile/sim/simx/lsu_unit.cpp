#include "core.h" // stand-in

// Here the profile would see lsu_req take the uuid of its trace.
