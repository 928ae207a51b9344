# Java's signal handlers, a broken pipe, and closing a channel under a blocked reader.
prepare() {
    "$JDK/bin/javac" -nowarn -d . "$INPUTS/Signals.java" 2>/dev/null
}
run() {
    env --default-signal "${JAVA[@]}" -cp "$BUILT" Signals
    env --default-signal --ignore-signal=HUP "${JAVA[@]}" -cp "$BUILT" Signals HUP
    env --default-signal "${JAVA[@]}" -Xrs -cp "$BUILT" Signals TERM
}
