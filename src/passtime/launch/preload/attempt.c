/* A timed compile is only an attempt. It runs in a forked twin whose output is held back, so that if timing
 * breaks it, the compile can be done again plainly and nothing of the first try shows. */
#include "compiler.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <termios.h>

static bool write_all(int file, const char *bytes, ssize_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, (size_t)size);
        if (written < 0 && errno == EAGAIN) usleep(1000);
        else if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes += written, size -= written;
    }
    return true;
}

bool copy_bytes(int from, off_t offset, int to) {
    char buffer[65536];
    ssize_t size;
    while ((size = pread(from, buffer, sizeof buffer, offset)) > 0 && write_all(to, buffer, size)) offset += size;
    return size == 0;
}

bool save_copy(int from, off_t offset, const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = file >= 0 && copy_bytes(from, offset, file);
    if (file >= 0) close(file);
    return copied;
}

/* Compilers choose colours and line widths by asking their stderr, so the twin's must be a terminal like
 * ours. Returns the twin's end, or -1. */
static int open_terminal(attempt *result) {
    struct termios modes;
    struct winsize size;
    result->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (result->terminal < 0 || unlockpt(result->terminal) != 0) return -1;
    int end = open(ptsname(result->terminal) ?: "", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (end < 0 || tcgetattr(end, &modes) != 0) return -1;
    cfmakeraw(&modes);
    tcsetattr(end, TCSANOW, &modes);
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) ioctl(end, TIOCSWINSZ, &size);
    return end;
}

static void drain_terminal(const attempt *result) {
    char buffer[4096];
    for (ssize_t size; (size = read(result->terminal, buffer, sizeof buffer)) > 0 || (size < 0 && errno == EINTR);)
        write_all(result->errors, buffer, size);
}

/* Returns the descriptor that is to be the twin's stderr, or -1. */
static int open_files(attempt *result) {
    struct stat out, errors;
    *result = (attempt){.out = -1, .errors = -1, .terminal = -1};
    if (fcntl(STDIN_FILENO, F_GETFD) < 0 || fstat(STDOUT_FILENO, &out) != 0 || fstat(STDERR_FILENO, &errors) != 0)
        return -1;
    bool are_one = out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
    result->errors = memfd_create("stderr", MFD_CLOEXEC);
    result->out = are_one ? result->errors : memfd_create("stdout", MFD_CLOEXEC);
    if (result->errors < 0 || result->out < 0) return -1;
    return isatty(STDERR_FILENO) ? open_terminal(result) : result->errors;
}

static void close_files(const attempt *result) {
    if (result->out != result->errors) close(result->out);
    close(result->errors);
    close(result->terminal);
}

int try_in_twin(const compile *job, attempt *result) {
    int errors = open_files(result);
    pid_t parent = getpid();
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL); /* if it is ignored, the twin's status is lost */
    next_fork = TWINNED;
    pid_t twin = errors < 0 ? -1 : fork();
    next_fork = FORKED;
    if (twin == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent) raise(SIGTERM);
        dup2(result->out == result->errors ? errors : result->out, STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
    }
    if (result->terminal >= 0) close(errors);
    if (twin > 0 && result->terminal >= 0) drain_terminal(result);
    int status = twin > 0 ? reap_quietly(twin) : -1;
    signal(SIGCHLD, on_child);
    if (twin <= 0) {
        close_files(result);
        if (twin < 0) log_untimed(job, "no twin");
        return twin == 0 ? IN_TWIN : NOT_ATTEMPTED;
    }
    int killer = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (killer == SIGINT || killer == SIGTERM || killer == SIGHUP || killer == SIGQUIT) raise(killer);
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return ATTEMPTED;
}

void finish_as_twin(const attempt *result) {
    bool delivered = result->out == result->errors || copy_bytes(result->out, 0, STDOUT_FILENO);
    copy_bytes(result->errors, 0, STDERR_FILENO);
    _exit(delivered ? result->status : 1);
}

void discard_attempt(const compile *job, const attempt *result) {
    close_files(result);
    log_untimed(job, "failed");
}

bool try_with_trace(const compile *job, const char *path, const char *users_trace) {
    attempt result;
    int place = try_in_twin(job, &result);
    if (place != ATTEMPTED) return place == IN_TWIN;
    if (result.status != 0) {
        unlink(path);
        discard_attempt(job, &result);
        return false;
    }
    if (users_trace) save_copy(open(users_trace, O_RDONLY | O_NONBLOCK), 0, path);
    if (access(path, F_OK) == 0) log_timed(job, path, 1, 0);
    finish_as_twin(&result);
}
