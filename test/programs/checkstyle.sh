# Checkstyle checks this project's Java tests against Sun's conventions.
# needs: checkstyle
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    cp "${INPUTS%/*}"/../cases/threads/*.java .
    checkstyle -c /sun_checks.xml ./*.java > report || echo "there are findings"
    grep -o '\[[A-Za-z]*\]$' report | sort | uniq -c
}
