# Tomcat's own scripts start a server on the loopback address, which compiles a page, and stop it.
# needs: tomcat10-user curl
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    export CATALINA_HOME=$JARS/../tomcat10 CATALINA_BASE=$PWD/base CATALINA_PID=$PWD/pid
    mkdir -p base/{logs,temp,webapps/ROOT}
    cp -rL "$CATALINA_HOME/skel/conf" base
    cp "$INPUTS/server.xml" base/conf
    echo '<%= java.util.stream.IntStream.rangeClosed(1, 100).sum() %>' > base/webapps/ROOT/sum.jsp
    "$CATALINA_HOME/bin/startup.sh" | tail -n 1
    trap '"$CATALINA_HOME/bin/shutdown.sh" 20 -force &> /dev/null; grep -c "Destroying ProtocolHandler" base/logs/catalina.out' EXIT
    until grep -q 'Server startup in' base/logs/catalina.out; do
        kill -0 "$(< pid)" || { cat base/logs/catalina.out >&2; return 1; }
        sleep 0.1
    done
    curl -sS --noproxy '*' "http://127.0.0.1:$(grep -oP 'auto-1-\K\d+' base/logs/catalina.out | head -n 1)/sum.jsp"
}
