# FOP sets a table of several pages with an SVG figure as PDF, and PDFBox reads its text back.
# needs: fop libpdfbox2-java
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    { echo '<rows>'; seq -f '<row n="%g"/>' 300; echo '</rows>'; } > rows.xml
    fop -xml rows.xml -xsl "$INPUTS/table.xsl" -pdf table.pdf
    java -cp "$JARS/pdfbox2-tools.jar:$JARS/pdfbox2.jar:$JARS/fontbox2.jar:$JARS/commons-logging.jar" \
        org.apache.pdfbox.tools.ExtractText table.pdf table.txt
    tail -n 3 table.txt
    sha256sum table.txt
}
