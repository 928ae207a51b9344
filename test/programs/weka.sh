# Weka trains and cross-validates four classifiers, and loads a saved one.
# needs: weka
# Math.log may differ in its last bit, which changes a forest. These flags make HotSpot use StrictMath's.
# run: -XX:+UnlockDiagnosticVMOptions -XX:-UseLibmIntrinsic
source "${INPUTS%/*}/jdk.bash"

run() {
    use_jdk
    local data=$JARS/../doc/weka/examples/diabetes.arff
    for classifier in trees.J48 trees.RandomForest functions.SMO functions.MultilayerPerceptron; do
        weka -c weka.classifiers.$classifier -- -t "$data" -x 3 -d model | grep -v '^Time taken'
    done
    weka -c weka.classifiers.functions.MultilayerPerceptron -- -l model -T "$data" | tail -n 20
}
