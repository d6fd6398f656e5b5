/* The system's headers come first, as in a program that has no say in their feature macros. */
#include <stdio.h>
#include <time.h>

#include <passtime.h>
#define PASSTIME_IMPLEMENTATION
#include <passtime.h>
