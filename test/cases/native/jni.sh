# Every family of JNI functions, local references, critical regions and threads that attach from C.
# run: -Xmn2m
# run: -XX:+UseG1GC
prepare() {
    "$JDK/bin/javac" -encoding UTF-8 -d . "$INPUTS/Jni.java"
    gcc -shared -fPIC -pthread -I"$JDK/include" -I"$JDK/include/linux" -o libprobe.so "$INPUTS/probe.c"
}
run() {
    "${JAVA[@]}" --enable-native-access=ALL-UNNAMED -Xmx64m -Djava.library.path="$BUILT" -cp "$BUILT" Jni
}
