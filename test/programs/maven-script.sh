# Maven's own script builds a jar, with javac as a child process.
# needs: maven libmaven-compiler-plugin-java libmaven-jar-plugin-java
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    mkdir project
    cp -r "$INPUTS/pom.xml" "${INPUTS%/*}/gradle/src" project
    cd project
    mvn --version | grep -c "runtime: $JAVA_HOME"
    local plugin goals=()
    for plugin in compiler:compile jar:jar; do
        local name=maven-${plugin%:*}-plugin
        goals+=("org.apache.maven.plugins:$name:$(ls "$JARS/../maven-repo/org/apache/maven/plugins/$name" | head -n 1):${plugin#*:}")
    done
    mvn --offline --quiet --batch-mode -Dmaven.repo.local="$JARS/../maven-repo" "${goals[@]}" >&2
    java -cp target/greeting-1.jar Greeting
}
