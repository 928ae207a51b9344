#include <jni.h>

JNIEXPORT jint JNICALL Java_Wrapped_named(JNIEnv *env, jclass c) { return 1; }

static jint two(JNIEnv *env, jclass c) { return 2; }

JNIEXPORT void JNICALL Java_Wrapped_register(JNIEnv *env, jclass c) {
    JNINativeMethod method = {"registered", "()I", two};
    (*env)->RegisterNatives(env, c, &method, 1);
}
