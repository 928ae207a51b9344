# jdk.attach against another process and against its own: properties, agents, thread dumps, SIGQUIT and the socket's life.
prepare() {
    "$JDK/bin/javac" --add-exports jdk.attach/sun.tools.attach=ALL-UNNAMED -d . "$INPUTS"/*.java
    printf 'Agent-Class: Visitor\nCan-Retransform-Classes: true\n' >manifest
    "$JDK/bin/jar" cfm visitor.jar manifest Visitor.class
    rm Visitor.class
}

tool() { "${JAVA[@]}" --add-exports jdk.attach/sun.tools.attach=ALL-UNNAMED -Djdk.attach.allowAttachSelf -cp "$BUILT" Tool "$BUILT/visitor.jar" "$@"; }

run() {
    mkfifo input output
    for flag in -Xrs -XX:+EnableDynamicAgentLoading; do
        echo "== $flag"
        env --default-signal "${JAVA[@]}" $flag --limit-modules java.base,java.instrument -cp "$BUILT" Host <input >output 2>errors &
        exec 3>input 4<output
        read -r line <&4
        [ -e /tmp/.java_pid$! ] && echo "listens at once" || echo "does not listen yet"
        tool $!
        stat -c %a /tmp/.java_pid$!
        if [ $flag != -Xrs ]; then
            kill -QUIT $!
            while read -t 20 -r line <&4 && [[ $line != 'Found 1 deadlock.' ]]; do [[ $line != 'Full thread dump'* ]] || echo dumped; done
        fi
        exec 3>&-
        grep '^host' <&4
        wait $!
        [ -e /tmp/.java_pid$! ] || echo "the socket is gone"
    done
    echo "== self"
    tool 2>errors
}
