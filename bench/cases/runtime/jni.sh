# JNI, both ways.
# needs: gcc
# run: -Dwork=empty
# run: -Dwork=fields
# run: -Dwork=smallArrays
# run: -Dwork=largeArrays
# run: -Dwork=strings
# run: -Dwork=callbacks
# run: -Dwork=objects

prepare() {
    "$JDK/bin/javac" -d . "$INPUTS/Calls.java"
    gcc -O2 -shared -fPIC -I"$JDK/include" -I"$JDK/include/linux" -o libcalls.so "$INPUTS/calls.c"
}

run() {
    "${JAVA[@]}" --enable-native-access=ALL-UNNAMED -Djava.library.path="$BUILT" -cp "$BUILT" Calls
}
