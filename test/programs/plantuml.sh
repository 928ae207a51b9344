# PlantUML draws a diagram with headless AWT, as PNG and as SVG.
# needs: plantuml fonts-dejavu-core
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    for format in png svg; do
        plantuml -t$format -nometadata -pipe < "$INPUTS/login.puml" > login.$format
        sha256sum login.$format
    done
    grep -c Browser login.svg
}
