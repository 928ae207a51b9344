# Files as people save them: argument files, manifests, odd paths, and jars that are zip64, multi-release or scripts.
prepare() {
    "$JDK/bin/javac" -d classes "$INPUTS/Show.java"
    "$JDK/bin/java" "$INPUTS/MakeJars.java"
    "$JDK/bin/keytool" -genkeypair -keyalg EC -alias signer -dname CN=signer -keystore keys -storepass secret
    "$JDK/bin/jarsigner" -keystore keys -storepass secret -signedjar jars/signed.jar jars/crlf.jar signer
}

try() { echo "== $1"; shift; "${JAVA[@]}" "$@" 2>&1 || echo "exit $?"; }

run() {
    cp -r "$BUILT"/{classes,jars} .
    for jar in jars/*.jar; do try "$jar" -jar "$jar"; done
    for jar in jars/{script,zip64,multi-release}.jar; do try "$jar on the boot class path" "-Xbootclasspath/a:$jar" Show; done

    printf -- '-cp classes\r\n-Dp="a b"\r\nShow x\r\n' > crlf
    printf -- '-cp\rclasses\rShow' > cr
    printf -- '\xef\xbb\xbf-cp classes Show' > bom
    printf -- '-cp "absent:\\\r\n    classes" -Dp=中文 Show' > continued
    printf -- '-cp %s:classes Show' "$(seq -s: -f 'absent/%g.jar' 3000)" > long
    for file in crlf cr bom continued long; do try "argument file $file" "@$file"; done

    for folder in 'two words' 中文 'a%20b#c+d' $'latin\xe9'; do
        mkdir "$folder"
        cp -r classes jars/crlf.jar "$folder"
        for locale in C.UTF-8 C; do
            export LC_ALL=$locale
            echo "==== $folder in $locale"
            try jar "-Dp=$folder" -jar "$folder/crlf.jar" "$folder"
            try folder -cp "$folder/classes" Show
            try wildcard -cp "$folder/*" Show
            try boot "-Xbootclasspath/a:$folder/crlf.jar" Show
            (cd "$folder" && try inside -cp classes Show)
        done
    done | grep -av '^	at '
}
