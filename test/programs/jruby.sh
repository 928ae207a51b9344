# JRuby runs Ruby through invokedynamic, with fibers and with C calls through its own foreign function library.
# needs: jruby
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    jruby -Xcompile.invokedynamic=true "$INPUTS/report.rb"
}
