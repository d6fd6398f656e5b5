/* Loops whose counters are hard to keep in registers: several exits, shared cases, two entries, one after another. */
#include <stdio.h>

static volatile int sink;

__attribute__((noinline)) static int several_exits(const char *text) {
    for (int at = 0;; at++) switch (text[at]) {
        case 0:
        case '!':
        case '?': return at;
        case ';': return -at;
        default: sink = at;
        }
}

__attribute__((noinline)) static void two_entries(int count) {
    if (count & 1) goto middle;
    while (count > 0) {
        sink = count--;
    middle:
        sink += count--;
    }
}

__attribute__((noinline)) static void in_a_row(int count) {
    int at = 0;
    do sink = at;
    while (++at < count);
    do
        if (sink & 1) sink = at;
    while (--at > 0);
}

int main(int argc, char **argv) {
    (void)argv;
    for (int round = 0; round < 40 * argc; round++) {
        sink = several_exits(&"abc!de;fgh?ij"[round % 13]);
        two_entries(round);
        in_a_row(round);
    }
    printf("%d\n", sink);
}
