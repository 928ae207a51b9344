// Package test holds the tests that span the project: Java programs that must behave on Kopi as on the JDK's own VM,
// and the rules of the architecture. Nothing imports it.
//
// A case in cases/GROUP is Name.java, one file with a main method in class Name, or name.sh. It must exit with status 0
// and print the same on every run and every correct JVM. Header lines start with "// " or "# ":
//
//	run: FLAGS      one run with these VM options; repeat the line for more runs
//	jdk: 21 25      only these feature versions
//	javac: FLAGS    more options for the compiler
//	cold: REASON    no run leaves anything in the warm cache for the next
//
// A script defines the bash function run, which starts in an empty folder and runs the VM as "${JAVA[@]}". It may
// define prepare, which runs once, in $BUILT. Both see $JDK, $JDK_VERSION and $INPUTS, the folder with the script's name.
//
// Package runner runs them, also for the benchmarks in bench/.
// Compiled cases and the oracle's output are kept in kopi-test in the user's cache folder, under a hash of their inputs.
// Subtests are named JDK/mode/group/case, so one case runs with
//
//	go test ./test -run 'TestCases/jdk25/default/core/Hello'
//
// The scripts in programs/ are cases too, which run Debian's Java programs through their own start scripts. They take
// minutes and need the packages of their "needs:" lines, so they run only with
//
//	go test ./test -run TestCases -short -cases 'programs/*.sh'
//
// With -short, only the default mode runs. That mode gives each case a new warm cache, and on the newest JDK runs it a
// second time from that cache, as the subtest warm. The flag -warm N asks for N such runs on each JDK.
//
// TestWarm checks each promise of the warm cache, with the programs in testdata/warm. No test uses the user's own cache.
//
// TestDist and TestFromGit install Kopi in each way, in temporary folders. TestSpark runs only through make test-spark,
// and TestTomcatSoak through make soak.
//
// TestInspector runs the tour in docs/inside.md. The inspector's page has its tests in browser/, for make test-page.
//
// TestGenerated compares each tier, cold and warm, with the oracle on the random programs of package generate. A longer search is
//
//	go test ./test -run TestGenerated -seed 1000 -programs 10000 -timeout 0
package test
