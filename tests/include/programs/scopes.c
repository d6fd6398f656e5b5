/* Uses every part of passtime.h, as C and as C++. The first argument chooses what it does. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <passtime.h>

static jmp_buf recovery;

static void odd(int depth);

static void even(int depth) {
    PASSTIME_SCOPE("even");
    if (depth) odd(depth - 1);
}

static void odd(int depth) {
    PASSTIME_SCOPE("odd");
    if (depth) even(depth - 1);
}

static void *compile(void *unused) {
    char name[16];
    for (int index = 0; index < 300; index++) {
        snprintf(name, sizeof name, "f%d", index % 3);
        PASSTIME_SCOPE_ON("function", "function", name);
        even(9);
        snprintf(name, sizeof name, "opt%d", index % 2);
        passtime_begin(name);
        passtime_count("rewrites", 2);
        passtime_end();
    }
    return unused;
}

static void in_threads(void) {
    pthread_t threads[4];
    PASSTIME_SCOPE("driver");
    for (int index = 0; index < 4; index++) pthread_create(&threads[index], NULL, compile, NULL);
    PASSTIME_WAIT_SCOPE();
    for (int index = 0; index < 4; index++) pthread_join(threads[index], NULL);
}

static int in_child(void (*work)(void)) {
    PASSTIME_SCOPE("driver");
    pid_t child = fork();
    if (child == 0) work();
    PASSTIME_WAIT_SCOPE();
    return child ? waitpid(child, NULL, 0) < 0 : 0;
}

static void finish(void) { compile(NULL); }

static void die(void) {
    compile(NULL);
    PASSTIME_SCOPE("doomed");
    raise(SIGKILL);
}

static void rest(void) { sleep(1); }

static void jump(void) {
    PASSTIME_SCOPE("parse");
    if (setjmp(recovery)) return;
    passtime_begin_on("statement", "file", "a.c");
    longjmp(recovery, 1);
}

int main(int count, char **words) {
    const char *mode = count > 1 ? words[1] : "";
    int status = 0;
    if (!strcmp(mode, "threads")) in_threads();
    if (!strcmp(mode, "fork")) status = in_child(finish);
    if (!strcmp(mode, "kill")) status = in_child(die);
    if (!strcmp(mode, "wait")) status = in_child(rest);
    if (!strcmp(mode, "jump")) jump(), even(0);
    if (!strcmp(mode, "extra")) passtime_end();
    printf("%s\n", passtime_is_on() ? "on" : "off");
    return status;
}
