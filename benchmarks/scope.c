/* Prints the nanoseconds that one round of a loop takes. header.py builds and runs it. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#define PASSTIME_IMPLEMENTATION
#include <passtime.h>

#define ROUNDS 2000000

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void clocks(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    clock_gettime(CLOCK_MONOTONIC, &time);
}

static void scope(void) { PASSTIME_SCOPE("register allocation"); }

static void subject(void) { PASSTIME_SCOPE_ON("register allocation", "function", "parse_expression"); }

int main(int count, char **words) {
    if (count != 2) return 2;
    void (*volatile body)(void) = !strcmp(words[1], "scope") ? scope : !strcmp(words[1], "subject") ? subject : clocks;
    double start_ns = now_ns();
    for (int round = 0; round < ROUNDS; round++) body();
    printf("%f\n", (now_ns() - start_ns) / ROUNDS);
}
