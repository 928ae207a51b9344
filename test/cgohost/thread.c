//go:build cgo

#include <pthread.h>

#include "_cgo_export.h"

static void *body(void *handle) {
    callGo((uintptr_t)handle);
    return NULL;
}

int runOnThread(uintptr_t handle) {
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, body, (void *)handle);
    return failure ? failure : pthread_join(thread, NULL);
}
