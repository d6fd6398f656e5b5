/* A timed compile is only an attempt. It runs in a forked twin whose output is held back, so that if timing
 * breaks it, the compile can be done again plainly and nothing of the first try shows. */
#include "compiler.h"

#include <poll.h>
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

/* The twin's end of a stream, and ours. The twin never gets a plain file: told to write to /dev/stdout, LLVM
 * would rename a new file over it. */
enum { OURS, TWINS };

/* Compilers choose colours and line widths by asking their stderr, so it must be a terminal like ours. */
static bool open_terminal(int ends[2]) {
    struct termios modes;
    struct winsize size;
    ends[OURS] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[OURS] < 0 || unlockpt(ends[OURS]) != 0) return false;
    ends[TWINS] = open(ptsname(ends[OURS]) ?: "", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[TWINS] < 0 || tcgetattr(ends[TWINS], &modes) != 0) return false;
    cfmakeraw(&modes);
    tcsetattr(ends[TWINS], TCSANOW, &modes);
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) ioctl(ends[TWINS], TIOCSWINSZ, &size);
    return true;
}

/* `out` stays closed if the two streams are one, so that their order is kept. */
static bool open_streams(attempt *result, int out[2], int errors[2]) {
    struct stat first, second;
    if (fcntl(STDIN_FILENO, F_GETFD) < 0 || fstat(STDOUT_FILENO, &first) != 0 || fstat(STDERR_FILENO, &second) != 0)
        return false;
    bool are_one = first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    result->errors = memfd_create("stderr", MFD_CLOEXEC);
    result->out = are_one ? result->errors : memfd_create("stdout", MFD_CLOEXEC);
    return result->errors >= 0 && result->out >= 0 && (are_one || pipe2(out, O_CLOEXEC) == 0) &&
           (isatty(STDERR_FILENO) ? open_terminal(errors) : pipe2(errors, O_CLOEXEC) == 0);
}

/* Until the twin closes both. Returns whether all was kept. */
static bool drain(const attempt *result, int out, int errors) {
    struct pollfd streams[2] = {{out, POLLIN, 0}, {errors, POLLIN, 0}};
    bool is_whole = true;
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        if (poll(streams, 2, -1) < 0) continue;
        for (int index = 0; index < 2; index++) {
            char buffer[65536];
            if (streams[index].fd < 0 || !streams[index].revents) continue;
            ssize_t size = read(streams[index].fd, buffer, sizeof buffer);
            if (size > 0) is_whole &= write_all(index ? result->errors : result->out, buffer, size);
            else if (size == 0 || errno != EINTR) streams[index].fd = -1;
        }
    }
    return is_whole;
}

static void close_files(const attempt *result) {
    if (result->out != result->errors) close(result->out);
    close(result->errors);
}

int try_in_twin(const compile *job, attempt *result) {
    int out[2] = {-1, -1}, errors[2] = {-1, -1};
    *result = (attempt){.status = -1, .out = -1, .errors = -1};
    pid_t parent = getpid();
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL); /* if it is ignored, the twin's status is lost */
    next_fork = TWINNED;
    pid_t twin = open_streams(result, out, errors) ? fork() : -1;
    next_fork = FORKED;
    if (twin == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent) raise(SIGTERM);
        dup2(out[TWINS] < 0 ? errors[TWINS] : out[TWINS], STDOUT_FILENO);
        dup2(errors[TWINS], STDERR_FILENO);
    }
    close(out[TWINS]), close(errors[TWINS]);
    bool is_whole = twin > 0 && drain(result, out[OURS], errors[OURS]);
    close(out[OURS]), close(errors[OURS]);
    int status = twin > 0 ? reap_quietly(twin) : -1;
    signal(SIGCHLD, on_child);
    if (twin <= 0) {
        close_files(result);
        if (twin < 0) log_untimed(job, "no twin");
        return twin == 0 ? IN_TWIN : NOT_ATTEMPTED;
    }
    int killer = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (killer == SIGINT || killer == SIGTERM || killer == SIGHUP || killer == SIGQUIT) raise(killer);
    if (is_whole && WIFEXITED(status)) result->status = WEXITSTATUS(status);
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
    /* If the run has ended meanwhile, clang has complained that it cannot write its trace, but exited with 0. */
    if (result.status != 0 || access(spool, F_OK) != 0) {
        unlink(path);
        discard_attempt(job, &result);
        return false;
    }
    if (users_trace) save_copy(open(users_trace, O_RDONLY | O_NONBLOCK), 0, path);
    if (access(path, F_OK) == 0) log_timed(job, path, 1, 0);
    finish_as_twin(&result);
}
