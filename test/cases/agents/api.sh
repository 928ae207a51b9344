# The rest of Instrumentation: two agents, search paths, native prefixes, reflection, refusals, running loops, modules.
prepare() {
    "$JDK/bin/javac" -d classes "$INPUTS"/*.java "$INPUTS"/v1/*.java
    "$JDK/bin/javac" -cp classes -d v2 "$INPUTS"/v2/*.java
    "$JDK/bin/javac" -d extra "$INPUTS"/extra/*.java
    echo text >extra/resource.txt
    "$JDK/bin/jar" cf 'on boot.jar' -C extra FromManifest.class -C extra resource.txt
    "$JDK/bin/jar" cf boot.jar -C extra OnBoot.class
    "$JDK/bin/jar" cf system.jar -C extra OnSystem.class
    printf '%s\r\n' 'Premain-Class: A' ' pi' 'Boot-Class-Path: on%20boot.jar' can-retransform-classes:\ TRUE Can-{Redefine-Classes,Set-Native-Method-Prefix}:\ true >manifest
    "$JDK/bin/jar" cfm api.jar manifest -C classes .
    printf '%s\n' 'Premain-Class: Plain' 'Launcher-Agent-Class: Plain' 'Main-Class: Plain' >manifest
    "$JDK/bin/jar" cfm plain.jar manifest -C classes Plain.class
    gcc -shared -fPIC -I"$JDK/include" -I"$JDK/include/linux" -o libwrapped.so "$INPUTS/wrapped.c"
}

run() {
    "${JAVA[@]}" --enable-native-access=ALL-UNNAMED -javaagent:"$BUILT/plain.jar" -javaagent:"$BUILT/api.jar=" -Djava.library.path="$BUILT" -cp . Api "$BUILT"
    "${JAVA[@]}" -jar "$BUILT/plain.jar"
    for jar in absent.jar "$BUILT/boot.jar"; do
        "${JAVA[@]}" -javaagent:"$jar" -version >output 2>&1 || echo "exit $?"
        grep -o 'Error opening zip file.*\|Failed to find Premain-Class' output
    done
}
