# Flags from the start scripts of real programs, and what such scripts read from java's output.
prepare() { "$JDK/bin/javac" -d . "${INPUTS%/*}/files/Show.java"; }

try() { echo "== $*"; "${JAVA[@]}" "$@" -cp "$BUILT" Show || echo "exit $?"; }

run() {
    try -server -Xss300000 -Xmx256M -Xms32M -noverify -Xdebug -Xbootclasspath/a:absent.jar -Djava.endorsed.dirs=
    try -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15 -XX:+PerfDisableSharedMem \
        -XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=30 -XX:-OmitStackTraceInFastThrow -XX:MaxRAMPercentage=75.0
    try -XX:+IgnoreUnrecognizedVMOptions -Xshareclasses -Xquickstart -XX:+Misspelt
    try -XX:+UseG1Gc
    try -Xmx1gb
    try -d64
    { "${JAVA[@]}" -Xshare:off -XX:MaxMetaspaceSize=1m -cp "$BUILT" Show || echo "exit $?"; } | grep -E '^(Error occurred|exit)'

    "${JAVA[@]}" -Xmx64m -XX:+PrintFlagsFinal -version | awk '$2 == "MaxHeapSize" || $2 == "DisableExplicitGC"'
    "${JAVA[@]}" -XX:+PrintFlagsFinal -version | awk '$2 == "MaxHeapSize" { print ($4 > 0), $6 }'
    "${JAVA[@]}" -Xmx64m -XX:+PrintCommandLineFlags -version | grep -oE -- '-XX:(MaxHeapSize=[0-9]+|\+PrintCommandLineFlags)'
    "${JAVA[@]}" --full-version
    "${JAVA[@]}" -XshowSettings:properties -version 2>&1 | grep java.vm.version
    "${JAVA[@]}" -Xinternalversion | grep -o '64-Bit Server VM ([^)]*) for linux-amd64'
}
