#include <jni.h>
#include <pthread.h>

JNIEXPORT void JNICALL Java_Crash_write(JNIEnv *env, jclass c, jlong address) { *(volatile int *) address = 1; }

JNIEXPORT jint JNICALL Java_Crash_divide(JNIEnv *env, jclass c, jint a, jint b) { return a / b; }

JNIEXPORT void *on_own_thread(void *argument) {
    JavaVM *vm = argument;
    void *env;
    (*vm)->AttachCurrentThread(vm, &env, NULL);
    *(volatile int *) 8 = 1;
    return NULL;
}

JNIEXPORT void JNICALL Java_Crash_attached(JNIEnv *env, jclass c) {
    JavaVM *vm;
    pthread_t thread;
    (*env)->GetJavaVM(env, &vm);
    pthread_create(&thread, NULL, on_own_thread, vm);
    pthread_join(thread, NULL);
}
