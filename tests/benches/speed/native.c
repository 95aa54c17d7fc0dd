// What Python cannot do for itself: call a circuit without overhead, and see where time goes.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

typedef void Circuit(const double *inputs, double *temporaries, double *results);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

// The loop of worker/mod.rs. Each case is a row of `width` inputs.
double fastest_round(Circuit *circuit, const double *cases, long count, long width,
                     double *temporaries, double *results, long repeats, long rounds) {
    double fastest = INFINITY;
    for (long round = 0; round < rounds; round++) {
        double start = now();
        for (long repeat = 0; repeat < repeats; repeat++)
            for (long row = 0; row < count; row++)
                circuit(cases + row * width, temporaries, results);
        fastest = fmin(fastest, now() - start);
    }
    return fastest;
}

enum { MOST_SAMPLES = 1 << 16, MICROSECONDS_APART = 97 };
static void *samples[MOST_SAMPLES];
static volatile sig_atomic_t sampled;

static void sample(int signal, siginfo_t *info, void *context) {
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
    if (sampled == MOST_SAMPLES) return;
#ifdef __aarch64__
    samples[sampled++] = (void *)registers->pc;
#else
    samples[sampled++] = (void *)registers->gregs[REG_RIP];
#endif
}

void start_sampling(void) {
    sampled = 0;
    struct sigaction action = {.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    struct timeval apart = {.tv_usec = MICROSECONDS_APART};
    setitimer(ITIMER_REAL, &(struct itimerval){apart, apart}, NULL);
}

static void *file_of(void *address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

// The share of the samples that fell in the executable or library that holds `function`.
double stop_sampling(void *function) {
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    void *file = file_of(function);
    long inside = 0;
    for (long at = 0; at < sampled; at++) inside += file_of(samples[at]) == file;
    return (double)inside / sampled;
}
