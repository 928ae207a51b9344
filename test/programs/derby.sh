# Derby, which compiles each statement to a class, fills a database on disk and opens it again.
# needs: derby-tools
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    for script in fill query; do
        java -cp "$JARS/derby.jar:$JARS/derbytools.jar" org.apache.derby.tools.ij "$INPUTS/$script.sql"
    done
}
