# Kopi needs neither bin/ nor lib/server/ of a JDK. The JDK's own VM, as the oracle, gets the whole JDK.
# cold: each run has a JDK of its own
run() {
    if [[ ! ${JAVA[0]} -ef $JDK/bin/java ]]; then
        # Libraries are copied, so that none finds HotSpot beside itself. Conda's look for zlib three folders up.
        JAVA_HOME=$PWD/lib/jvm
        mkdir -p "$JAVA_HOME/lib"
        find "$JDK" -mindepth 1 -maxdepth 1 ! -name bin ! -name lib -exec ln -st "$JAVA_HOME" {} +
        find "$JDK/lib" -mindepth 1 -maxdepth 1 ! -name server ! -name '*.so' -exec ln -st "$JAVA_HOME/lib" {} +
        find "$JDK/.." -maxdepth 1 -name '*.so*' -exec ln -st lib {} +
        cp "$JDK"/lib/*.so "$JAVA_HOME/lib"
    fi
    "${JAVA[@]}" -Djava.awt.headless=true "${INPUTS%/*}/Imaging.java"
}
