package launcher

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

func TestQuotedArgumentsSurviveAFile(t *testing.T) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("an@ \t\r\n\"'\\#中")))).Draw(t, "arguments")
		var text strings.Builder
		for _, argument := range want {
			text.WriteString(`"` + escape.Replace(argument) + `"`)
			text.WriteString(rapid.SampledFrom([]string{" ", "\r\n", "\n\n\t", " # 'comment\n"}).Draw(t, "gap"))
		}
		if got := splitArgumentFile([]byte(text.String())); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q", text.String(), got)
		}
	})
}

func TestArgumentFilesSplitAsInJava(t *testing.T) {
	java := jdktest.Tool(t, jdktest.Default(t), "java")
	t.Chdir(t.TempDir())
	writeFile(t, "Echo.java", `class Echo { public static void main(String[] all) { for (String s : all) System.out.print(s + "|"); } }`)
	// This fits the buffer through which java reads, at whose end it treats a comment differently.
	const alphabet = "abnt  \t\r\n\"\"'\\\\#"
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 4000)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	text = append(text, "\nend\nlast"...)
	writeFile(t, "arguments", "Echo.java "+string(text))
	want, err := exec.Command(java, "-XX:TieredStopAtLevel=1", "@arguments").Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "|"), append(splitArgumentFile(text), "")); diff != "" {
		t.Errorf("(-java +got):\n%s", diff)
	}
}
