# use_jdk makes start scripts find the VM under test: for Kopi, in a folder that "kopi home" makes.
use_jdk() {
    if [[ ! ${JAVA[0]} -ef $JDK/bin/java ]]; then
        "${JAVA[0]}" home jdk
        JAVA_HOME=$PWD/jdk
    fi
    export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH HOME=$PWD JAVA_TOOL_OPTIONS="-Duser.home=$PWD ${JAVA[*]:1}"
}
