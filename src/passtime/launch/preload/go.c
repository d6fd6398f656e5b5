/* Runs one of Go's tools, in the shell that go_command.c has named as -toolexec. `compile` gets -bench.
 *
 * The tools load no library, so this process logs for them. -bench gives elapsed times, and the compiler has many
 * threads. So its CPU time is read meanwhile, and readers/formats/go_bench.py finds each phase's share from that.
 */
#include "records.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define FIRST_TOOL_WORD 4
#define READING_MS 2
#define VERSION_LABEL "commit: go"

typedef struct {
    int64_t time_ns, cpu_ns;
} reading;

static LIST(reading) readings;

bool is_go_wrapper(char **argv) {
    return count_words(argv) > FIRST_TOOL_WORD && strcmp(argv[1], "-c") == 0 &&
           matches(argv[FIRST_TOOL_WORD - 1], TEXTS(GO_WRAPPER, GO_WRAPPER_OF_RUNNER));
}

static event event_of(pid_t pid, pid_t parent) {
    event facts = {.pid = pid, .parent = parent, .time_ns = pt_monotonic_ns(), .total_ns = -1, .instructions = -1};
    facts.birth = pt_birth(format("/proc/%d/stat", pid));
    return facts;
}

/* Until the file appears, which is when the last phase ends. A pidfd only spares the last wait. */
static void read_clock_of(pid_t child, const char *path) {
    clockid_t clock;
    if (clock_getcpuclockid(child, &clock) != 0) return;
    struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
    for (siginfo_t info = {0}; !info.si_pid; poll(&end, 1, READING_MS)) {
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return;
        bool is_written = access(path, F_OK) == 0;
        APPEND(readings, (reading){pt_monotonic_ns(), pt_clock_ns(clock)});
        if (is_written) return;
    }
}

static void append_to(const char *path, const char *text) {
    FILE *file = fopen(path, "ae");
    if (!file) return;
    fputs(text, file);
    fclose(file);
}

/* `users_path` is where the user's own -bench would have written, or NULL. */
static void log_phases(event tool, const char *path, const char *users_path) {
    char text[8192], version[32] = "";
    bool is_written = read_head(path, text, sizeof text) > 0;
    sscanf(text, VERSION_LABEL "%31[0-9a-z.]", version);
    log_event(COMPILING, tool, TEXTS("go", version, "", ""));
    if (is_written && users_path && *users_path) append_to(users_path, text);
    FILE *file = is_written ? fopen(path, "ae") : NULL;
    if (!file) return;
    for (const reading *each = readings.items; each < readings.items + readings.count; each++)
        fprintf(file, "clock: %lld %lld\n", (long long)each->time_ns, (long long)each->cpu_ns);
    fclose(file);
    log_event(TIMED, tool, TEXTS("go", path));
}

/* The user's own -toolexec may come before the compiler. */
static char **with_bench(char **command, const char *path) {
    char **users = find_word(command, TEXTS("-bench", "-bench=*"));
    if (users && strcmp(*users, "-bench") == 0) users++;
    char **place = users && *users ? users : find_word(command, TEXTS("/*/compile"));
    return insert_arguments(command, (int)(place - command) + 1, TEXTS(format("-bench=%s", path)));
}

static _Noreturn void end_as(int status) {
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

/* If it returns, the shell runs the tool, or says why it cannot. */
void prepare_go(compile *job) {
    char **command = job->argv + FIRST_TOOL_WORD;
    log_event(STARTED, own_event(), TEXTS("passtime"));
    /* The programs of `go run` and `go test` do not come this way, and their time must still be missed. */
    log_event(EXCUSED, event_of(getppid(), 0), TEXTS(strcmp(command[-1], GO_WRAPPER) == 0 ? "watched" : "runs others"));
    bool compiles = find_word(command, TEXTS("/*/compile")) && !find_word(command, TEXTS("-V", "-V=*"));
    const char *path = compiles ? timing_path(job) : NULL;
    char **words = path ? with_bench(command, path) : command;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* go ends a tool by killing the process that it has started */
        execvp(words[0], words);
    }
    if (child <= 0) return;
    event tool = event_of(child, getpid());
    if (path) read_clock_of(child, path);
    int status;
    struct rusage usage;
    while (wait4(child, &status, 0, &usage) < 0)
        if (errno != EINTR) _exit(1);
    tool.peak_bytes = usage.ru_maxrss * 1024;
    log_event(EXCUSED, tool, TEXTS("watched"));
    if (path) log_phases(tool, path, option_value(command, "-bench=") ?: option_value(command, "-bench"));
    end_as(status);
}
