/* The headers that nearly every file reads, which the tests' builds compile once. */
#include <glib.h>
#include <jansson.h>
