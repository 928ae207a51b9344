# ANTLR generates a parser, javac compiles it, and it parses a text.
# needs: antlr4
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    cp "$INPUTS/Config.g4" .
    antlr4 -visitor Config.g4
    cat ./*.java | sha256sum
    export CLASSPATH=.:$JARS/antlr4.jar:$JARS/antlr4-runtime.jar:$JARS/treelayout.jar
    javac ./*.java
    echo 'a = 1 + 2 * (b - 3); list = [a, "text", [4]]; broken = * 2;' | java org.antlr.v4.gui.TestRig Config file -tree
}
