# -Xlog:class+preview names the classes that depend on preview features, and no others.
prepare() {
    echo 'class Plain {} public class Early { public static void main(String[] a) { new Plain(); } }' >Early.java
    "$JDK/bin/javac" Early.java
    printf '\xff\xff' | dd of=Early.class bs=1 seek=4 conv=notrunc status=none
}

run() {
    "${JAVA[@]}" --enable-preview -Xlog:class+preview:stdout:tags -cp "$BUILT" Early
}
