# Scala's compiler builds a program, which then runs with Scala's library on the boot class path.
# needs: scala
# jdk: 17
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    scalac -nobootcp -d . "$INPUTS/Queens.scala"
    sha256sum Queens*.class | sha256sum
    scala -nc -cp . Queens
}
