/* Logs what a process and its descendants work on, where their own command lines do not tell. The reader is
 * readers/spool/whole_subjects.py. */
#include "records.h"

static void log_subject(const char *role, const char *name, const char *context) {
    log_event(WORKS_ON, own_event(), TEXTS(role, name, context));
}

static void log_path(const char *role, const char *path) {
    char folder[PATH_MAX];
    log_subject(role, path, getcwd(folder, sizeof folder) ?: "");
}

/* cargo's variables also reach the wrappers of rustc, clippy and rustdoc. `cargo run` sets neither of the two. */
static void log_cargo_job(char **argv) {
    const char *package = getenv("CARGO_PKG_NAME");
    if (!package) return;
    const char *crate = getenv("CARGO_CRATE_NAME"), *type = option_value(argv, "--crate-type");
    if (crate ? starts_with(crate, "build_script_") : getenv("OUT_DIR") && getenv("NUM_JOBS"))
        log_subject("build script", package, package);
    else if (crate)
        log_subject(type && strcmp(type, "bin") != 0 ? "library" : "crate", crate, package);
}

void log_crate(char **words) {
    const char *name = option_value(words, "--crate-name") ?: option_value(words, "--crate-name=");
    const char *file = base_name(source_file(words) ?: "");
    if (name || *file) log_subject("crate", name ?: format("%.*s", (int)strcspn(file, "."), file), "");
}

/* nvcc hands its tools temporary files, which it names after the source. */
static void log_cuda_sources(char **words) {
    for (; *words; words++)
        if ((*words)[0] != '-' && matches(*words, TEXTS("*.cu"))) log_path("cuda source", *words);
}

void log_subjects(const char *program, char **argv) {
    int saved = errno;
    log_cargo_job(argv);
    log_link_command(program, argv);
    if (strcmp(program, "nvcc") == 0) log_cuda_sources(expand_response_files(argv));
    if (strcmp(program, "collect2") == 0) log_path("link", option_value(expand_response_files(argv), "-o") ?: "a.out");
    errno = saved;
}
