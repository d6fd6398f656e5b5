/* Logs which job each child of a build tool is. The reader is readers/spool/graphs.py.
 *
 * It is done in the build tool, as it starts the child, so that it holds whatever program the child is. */
#include "preload.h"

/* The text is built on the stack, which may be a thread's. */
#define MAX_TEXT_BYTES (128 << 10)
/* A prime. readers/graphs/ninja_file.py takes the same remainder of each command of the manifest. */
#define DIGEST_MODULUS 44534042262981121ULL

static enum { NO_TOOL, NINJA, CARGO, CMAKE } tool;
static const char *const tool_names[] = {[NINJA] = "ninja", [CARGO] = "cargo", [CMAKE] = "cmake"};
static pid_t tool_pid;

static size_t size_of_lines(char *const *words) {
    size_t size = 0;
    for (; words && *words; words++) size += strlen(*words) + 1;
    return size;
}

/* One text, with a line for each word. */
static void log_words(event_kind kind, event facts, char *const *words, const char *second, const char *third) {
    size_t size = size_of_lines(words);
    if (size > MAX_TEXT_BYTES) return;
    char lines[size + 1], *end = lines;
    for (; words && *words; words++) {
        end = stpcpy(end, *words);
        *end++ = '\n';
    }
    *end = '\0';
    log_event(kind, facts, TEXTS(lines, second, third));
}

/* Of all the makes of a CMake build, this one orders the targets. */
static bool reads_targets_of_cmake(char **argv) {
    for (; argv[0] && argv[1]; argv++)
        if (!strcmp(argv[0], "-f") && !strcmp(argv[1], "CMakeFiles/Makefile2")) return true;
    return false;
}

void note_build_tool(const char *program, char **argv) {
    if (!strcmp(program, "ninja") || !strcmp(program, "ninja-build")) tool = NINJA;
    else if (!strcmp(program, "cargo")) tool = CARGO;
    else if ((!strcmp(program, "make") || !strcmp(program, "gmake")) && reads_targets_of_cmake(argv)) tool = CMAKE;
    else return;
    tool_pid = getpid();
    log_words(BUILDING, own_event(), argv, tool_names[tool], NULL);
}

/* Not if the tool replaces itself, as rustup's stand-in for cargo does, and `cargo run`. */
bool starts_job(bool spawns) { return tool != NO_TOOL && (spawns ? getpid() : getppid()) == tool_pid; }

static int64_t digest(const char *command) {
    uint64_t remainder = 0;
    for (; *command; command++) remainder = (remainder << 8 | (unsigned char)*command) % DIGEST_MODULUS;
    return (int64_t)remainder;
}

void log_job(event child, char *const *argv, char *const *envp) {
    int saved = errno;
    char room[PATH_MAX];
    const char *folder = getcwd(room, sizeof room) ?: "";
    errno = saved;
    if (tool == CARGO) {
        log_words(JOB, child, argv, value_in(envp, "OUT_DIR=") ?: "", value_in(envp, "CARGO_MANIFEST_LINKS=") ?: "");
    } else if (tool == CMAKE) {
        log_words(JOB, child, argv, folder, NULL);
    } else if (argv && argv[0] && argv[1] && argv[2] && !strcmp(argv[1], "-c")) {
        child.value = digest(argv[2]);
        log_event(JOB, child, TEXTS(folder));
    }
}
