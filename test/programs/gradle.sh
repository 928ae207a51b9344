# Gradle starts a single-use daemon from java.home, compiles a project and runs it in a third VM.
# needs: gradle
# jdk: 17
# While the libnekohtml-java that Gradle depends on is installed, Debian's Ant reads build files as HTML, on any VM.
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    mkdir project
    cp -r "$INPUTS"/. project
    cd project
    gradle --offline --no-daemon --quiet -Dorg.gradle.jvmargs=-Xmx300m --gradle-user-home ../gradle jar run
    jar tf build/libs/project.jar
}
