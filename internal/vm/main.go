package vm

import (
	"fmt"
	"os"

	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native/signal"
	"github.com/kopi-jvm/kopi/internal/native/system"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// LauncherHelper is the library's half of the java command.
const LauncherHelper = "sun/launcher/LauncherHelper"

// Main is a main class that is loaded, but not yet initialized.
type Main struct {
	mirror             handle.Handle
	instance, withArgs bool
}

// LoadMain loads and checks a main class. The mode is one of LauncherHelper's, which explains a missing or unfit class
// to the user and exits.
func LoadMain(mode int, target string) (*Main, error) {
	var m Main
	err := Do(func(t *thread.Thread) error {
		err := m.load(t, mode, target)
		if err != nil {
			t.Block(func() {
				fmt.Fprintln(os.Stderr, "Error: A JNI error has occurred, please check your installation and try again")
			})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &m, nil
}

func (m *Main) load(t *thread.Thread, mode int, target string) error {
	helper, err := load.BootClass(t, LauncherHelper)
	if err != nil {
		return err
	}
	what, err := PlatformString(t, target)
	if err != nil {
		return err
	}
	class, err := load.CallStatic(t, LauncherHelper, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;",
		thread.Bool(true), thread.Int(mode), thread.Object(what))
	if err != nil {
		return err
	}
	m.mirror = handle.Global.New(class.Handle().Ref())
	m.instance, m.withArgs = mainForm(helper)
	return nil
}

// mainForm reads which form of main method (JLS 12.1.4) LauncherHelper has chosen.
func mainForm(helper *meta.Class) (instance, withArgs bool) {
	statics := helper.Mirror.Ref()
	if field := helper.DeclaredField("mainType"); field != nil { // JDK 21
		const withoutArgs, nonStatic = 1, 2
		bits := object.Get[int32](statics, field.Offset)
		return bits&nonStatic != 0, bits&withoutArgs == 0
	}
	if field := helper.DeclaredField("isStaticMain"); field != nil { // JDK 25
		return !object.Get[bool](statics, field.Offset), !object.Get[bool](statics, helper.DeclaredField("noArgMain").Offset)
	}
	return false, true
}

// Run initializes the class and calls its main method.
func (m *Main) Run(arguments []string) error {
	signal.Await()
	return Do(func(t *thread.Thread) error { return m.run(t, arguments) })
}

func (m *Main) run(t *thread.Thread, arguments []string) error {
	c := lang.ClassAt(m.mirror)
	if err := load.Initialize(t, c); err != nil {
		return err
	}
	var args []thread.Value
	call, descriptor := lang.Call, "()V"
	if m.instance {
		constructor := c.DeclaredMethod("<init>", "()V")
		if constructor == nil {
			return lang.NoSuchMethod(c, "<init>", "()V")
		}
		self, err := load.Construct(t, constructor)
		if err != nil {
			return err
		}
		args, call = append(args, thread.Object(self)), lang.CallVirtual
	}
	if m.withArgs {
		array, err := lang.NewArrayOf(t, lang.Classes.StringArray, arguments, func(text string) (handle.Handle, error) {
			return PlatformString(t, text)
		})
		if err != nil {
			return err
		}
		args, descriptor = append(args, thread.Object(array)), "([Ljava/lang/String;)V"
	}
	method := link.LookupMethod(c, "main", descriptor)
	if method == nil || method.IsStatic() == m.instance {
		return lang.NoSuchMethod(c, "main", descriptor)
	}
	_, err := call(t, method, args...)
	return err
}

// PlatformString makes a string from the bytes of a command line argument, as java does.
func PlatformString(t *thread.Thread, text string) (handle.Handle, error) {
	if system.IsASCII(text) {
		return lang.NewString(t, text)
	}
	bytes, err := lang.NewByteArray(t, []byte(text))
	if err != nil {
		return handle.Null, err
	}
	s, err := load.CallStatic(t, LauncherHelper, "makePlatformString", "(Z[B)Ljava/lang/String;", thread.Bool(true), thread.Object(bytes))
	return s.Handle(), err
}
