# Jython compiles Python to classes, and runs threads, generators and its standard library.
# needs: jython
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    jython "$INPUTS/words.py"
}
