# A JDK's commands, in a folder that "kopi home" made. The JDK's own VM, as the oracle, gets the JDK itself.
# cold: each run makes a home of its own
prepare() { "$JDK/bin/javac" -d classes "$INPUTS"/*.java; }

run() {
    cp -r "$BUILT/classes" .
    local jdk=$JDK
    if [[ ! ${JAVA[0]} -ef $JDK/bin/java ]]; then
        jdk="$PWD/a jdk"
        "${JAVA[0]}" home "$jdk"
        [[ -z $(find -L "$jdk/lib" -name libjvm.so) ]]
    fi
    # The place of a command decides its JDK, whatever the variable says and whatever a link to it is called.
    export JAVA_HOME=/nowhere
    ls "$jdk/bin"
    ln -s "$jdk/bin/java" start
    ./start -cp classes Spawn "$jdk"

    mkdir lib
    "$jdk/bin/jar" -J-Xmx64m cf lib/spawn.jar -C classes Spawn.class
    echo 'class Use { Spawn spawn; }' > Use.java
    printf -- '-d "out put"\r\nUse.java\r\n' > options
    JDK_JAVA_OPTIONS=-Xwrong "$jdk/bin/javac" -cp 'lib/*' @options -J-Xss2m
    CLASSPATH='lib/*' "$jdk/bin/javap" Spawn 'out put/Use.class'
    printf 'System.out.println(6 * 7)\n/exit\n' > snippets
    "$jdk/bin/jshell" -J-Djava.util.prefs.userRoot=. --no-startup snippets
    echo --version > version
    "$jdk/bin/jimage" @version
    "$jdk/bin/jar" -J 2>&1 || echo "exit $?"

    cd classes
    JAVA_HOME=$JDK "${JAVA[@]}" home is a class here
}
