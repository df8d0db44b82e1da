#include "scoreboard.h" // stand-in
