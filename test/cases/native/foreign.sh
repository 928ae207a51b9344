# Each way that the C calling convention passes values, in downcalls and upcalls, and upcalls on threads that C made.
# jdk: 21 25
prepare() {
    "$JDK/bin/javac" --enable-preview --release "$JDK_VERSION" -d . "$INPUTS/Calls.java" 2>/dev/null
    gcc -shared -fPIC -pthread -o libcalls.so "$INPUTS/calls.c"
}
run() {
    "${JAVA[@]}" --enable-preview --enable-native-access=ALL-UNNAMED -Xmx32m -cp "$BUILT" Calls "$BUILT/libcalls.so"
}
