# Saxon groups and sorts 20,000 elements with XQuery.
# needs: libsaxonhe-java
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    java -cp "$JARS/Saxon-HE.jar" net.sf.saxon.Query "$INPUTS/sales.xq" '!indent=yes'
}
