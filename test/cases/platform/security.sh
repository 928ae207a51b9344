# The security manager with a policy file: stack walks, privileges, contexts, and restricted packages.
# jdk: 17 21
prepare() {
    "$JDK/bin/javac" -nowarn -d app "$INPUTS"/*.java 2>notes
    mkdir library
    mv app/Library* app/secret library
}

run() {
    cat >policy <<END
grant codeBase "file:$BUILT/library/" { permission java.security.AllPermission; };
grant codeBase "file:$BUILT/app/" { permission java.util.PropertyPermission "open", "read"; };
END
    echo 'package.access=sun.misc.,secret.' >properties
    for manager in '' 'Guarded$Manager'; do
        "${JAVA[@]}" -Djava.security.manager="$manager" -Djava.security.policy=policy -Djava.security.properties=properties -cp "$BUILT/app:$BUILT/library" Guarded 2>errors
    done
}
