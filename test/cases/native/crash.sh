# A fault in a JNI library ends the VM with a report that names the signal, the C function and the Java frames.
# cold: a VM that crashes saves nothing
prepare() {
    "$JDK/bin/javac" -d . "$INPUTS/Crash.java"
    gcc -shared -fPIC -pthread -I"$JDK/include" -I"$JDK/include/linux" -o libcrash.so "$INPUTS/crash.c"
}

run() {
    ulimit -c 0
    for how in write divide attached; do
        "${JAVA[@]}" --enable-native-access=ALL-UNNAMED -XX:ErrorFile=report.$how -Djava.library.path="$BUILT" -cp "$BUILT" Crash $how >output.$how 2>&1 || echo "exit $?"
        for word in SIGSEGV SIGFPE Java_Crash_$how on_own_thread Crash.main goroutine; do
            cat *.$how | grep -v '^ *SIG[A-Z0-9]*: ' | grep -qF $word && echo "$how: $word" || true
        done
    done
}
