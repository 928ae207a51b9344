# A code cache that is too small for the program evicts code and carries on: javac, with every method compiled.
prepare() { cp "$(dirname "$INPUTS")/../core/javac/Inventory.java" .; }

run() {
    "${JAVA[@]}" -XX:ReservedCodeCacheSize=3m -XX:CompileThresholdScaling=0.05 -m jdk.compiler/com.sun.tools.javac.Main -g -d out "$BUILT/Inventory.java"
    sha256sum out/*.class
}
