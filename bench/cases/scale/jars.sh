# Loads five classes and a resource from each jar of a long class path.
# run: -Dsize=200
# run: -Dsize=2000

prepare() {
    "$JDK/bin/javac" -d . "$INPUTS"/*.java
    "$JDK/bin/java" Jars make
}

run() {
    local size=${JAVA[*]}
    size=${size##*-Dsize=}
    seq -f "$BUILT/lib%.0f.jar" 1000 $((999 + ${size%% *})) | paste -sd: | sed "s|^|-cp $BUILT:|" >arguments
    "${JAVA[@]}" @arguments Jars
}
