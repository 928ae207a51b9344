# Kotlin's compiler builds a jar, which then runs.
# needs: kotlin
# jdk: 17
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    kotlinc "$INPUTS/Calculator.kt" -include-runtime -d calculator.jar
    java -jar calculator.jar
}
