# JNI: argument passing, callbacks, exceptions, strings, arrays, references as GC roots and a native thread that attaches.
prepare() {
    "$JDK/bin/javac" -encoding UTF-8 -d . "$INPUTS/Native.java"
    gcc -O1 -shared -fPIC -pthread -I"$JDK/include" -I"$JDK/include/linux" -o libcase.so "$INPUTS/native.c"
}
run() { "${JAVA[@]}" -Xmx64m --enable-native-access=ALL-UNNAMED -Djava.library.path="$BUILT" -cp "$BUILT" Native; }
