#include <ctype.h>
#include <jni.h>
#include <string.h>

JNIEXPORT jint JNICALL Java_Calls_add(JNIEnv *env, jclass c, jint a, jint b) { return a + b; }

JNIEXPORT void JNICALL Java_Calls_bump(JNIEnv *env, jobject self, jint by) {
    static jfieldID total;
    if (!total) total = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, self), "total", "J");
    (*env)->SetLongField(env, self, total, (*env)->GetLongField(env, self, total) + by);
}

JNIEXPORT jint JNICALL Java_Calls_sum(JNIEnv *env, jclass c, jbyteArray array) {
    static jbyte copy[1 << 16];
    jint length = (*env)->GetArrayLength(env, array);
    (*env)->GetByteArrayRegion(env, array, 0, length, copy);
    copy[0]++;
    (*env)->SetByteArrayRegion(env, array, 0, length, copy);
    jbyte *bytes = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    jint first = bytes[0];
    (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, JNI_ABORT);
    return first;
}

JNIEXPORT jstring JNICALL Java_Calls_shout(JNIEnv *env, jclass c, jstring text) {
    char loud[64];
    const char *chars = (*env)->GetStringUTFChars(env, text, NULL);
    strcpy(loud, chars);
    (*env)->ReleaseStringUTFChars(env, text, chars);
    loud[0] = toupper(loud[0]);
    return (*env)->NewStringUTF(env, loud);
}

JNIEXPORT jint JNICALL Java_Calls_callBack(JNIEnv *env, jobject self, jint times) {
    jmethodID step = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, self), "step", "(I)I");
    jint x = 0;
    while (times-- > 0 && !(*env)->ExceptionCheck(env)) x = (*env)->CallIntMethod(env, self, step, x);
    return x;
}

JNIEXPORT jobject JNICALL Java_Calls_make(JNIEnv *env, jclass c) {
    jclass found = (*env)->FindClass(env, "Calls");
    jobject made = (*env)->NewObject(env, found, (*env)->GetMethodID(env, found, "<init>", "()V"));
    (*env)->DeleteLocalRef(env, found);
    return made;
}
