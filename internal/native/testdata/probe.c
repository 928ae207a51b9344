#include <pthread.h>
#include <signal.h>
#include <string.h>

int jio_snprintf(char *, size_t, const char *, ...);
void *JVM_RawMonitorCreate(void);
int JVM_RawMonitorEnter(void *);
void JVM_RawMonitorExit(void *), JVM_RawMonitorDestroy(void *);
long Probe_Known(long);

static char text[64];

const char *formatted(void) { return text; }
long format(long size) { return jio_snprintf(text, size, "%d %s %d %d %d %.1f", 1, "two", 3, 4, 5, 6.5); }

static long counter;

static void *count(void *monitor) {
    for (int i = 0; i < 10000; i++) {
        JVM_RawMonitorEnter(monitor);
        counter += Probe_Known(1);
        JVM_RawMonitorExit(monitor);
    }
    return NULL;
}

long countOnTwoThreads(void) {
    void *monitor = JVM_RawMonitorCreate();
    pthread_t other;
    pthread_create(&other, NULL, count, monitor);
    count(monitor);
    pthread_join(other, NULL);
    JVM_RawMonitorDestroy(monitor);
    return counter;
}

static void handler(int number) {}

__attribute__((constructor)) static void install(void) { signal(SIGRTMAX - 3, handler); }

// Returns a bit for each of three handlers that has SA_ONSTACK.
long handlersOnStack(void) {
    sigaction(SIGRTMAX - 4, &(struct sigaction) {.sa_handler = handler}, NULL);
    signal(SIGRTMAX - 5, SIG_IGN);
    if (signal(SIGRTMAX - 5, handler) != SIG_IGN || signal(SIGKILL, handler) != SIG_ERR) return -1;
    long bits = 0;
    for (int i = 0; i < 3; i++) {
        struct sigaction action;
        sigaction(SIGRTMAX - 3 - i, NULL, &action);
        bits |= (action.sa_handler == handler && action.sa_flags & SA_ONSTACK) << i;
    }
    return bits;
}
