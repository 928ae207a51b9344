package inspect

import (
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/step"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/timeline"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/view"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/web"
)

type route struct {
	request string
	answer  answer
}

// routes lists what the page can ask. page/api.js has the types of the answers.
func routes() []route {
	return []route{
		{"GET api/vm", plain((*inspector).vm)},
		{"GET api/memory", running((*inspector).memory)},
		{"GET api/heap.svg", chart((*timeline.Timeline).HeapChart)},
		{"GET api/pauses.svg", chart((*timeline.Timeline).PauseChart)},
		{"GET api/census", stopped(func(*inspector, query) (any, error) { return view.TakeCensus() })},
		{"GET api/instances", stopped(func(in *inspector, q query) (any, error) { return in.objects.InstancesOf(q.number("class")) })},
		{"GET api/object", stopped((*inspector).object)},
		{"GET api/path", stopped((*inspector).path)},
		{"GET api/threads", stopped(func(in *inspector, q query) (any, error) {
			return in.objects.Threads(in.thread, int64(q.number("thread"))), nil
		})},
		{"GET api/classes", running(func(_ *inspector, q query) (any, error) {
			return view.SearchClasses(q.text("q"), q.number("loader")), nil
		})},
		{"GET api/class", running(describeClass)},
		{"GET api/code", running(disassemble)},
		{"GET api/methods", running(func(in *inspector, q query) (any, error) {
			in.thread.Block(in.fold)
			return in.flames.SearchMethods(q.text("q"), q.text("only") == "deoptimized"), nil
		})},
		{"GET api/method", running((*inspector).compilation)},
		{"POST api/explain", running(explain)},
		{"GET api/flames", plain((*inspector).flameGraph)},
		{"POST api/flames/reset", plain((*inspector).resetFlames)},
		{"GET api/stop", running((*inspector).stop)},
		{"POST api/step", plain(func(in *inspector, q query) (any, error) {
			return nil, in.stepper.Resume(q.number("stop"), step.Command(q.text("command")))
		})},
	}
}

type query url.Values

func (q query) text(name string) string { return url.Values(q).Get(name) }

// number gives -1, which is the ID of nothing, for a parameter that is missing or is no number.
func (q query) number(name string) int {
	n, err := strconv.Atoi(q.text(name))
	if err != nil {
		return -1
	}
	return n
}

func (in *inspector) vm(query) (any, error) {
	command, _ := config.Options.Property("sun.java.command")
	breaks := []string{}
	for _, b := range config.Options.Inspector.Breaks {
		breaks = append(breaks, b.String())
	}
	return map[string]any{
		"command": command, "pid": os.Getpid(), "java": config.JDK.Version, "collector": heap.Java.Collector().Name,
		"uptime": time.Since(config.Start).Seconds(), "breaks": breaks, "stopped": in.stepper.IsStopped(),
	}, nil
}

func (in *inspector) memory(q query) (any, error) {
	// A survey holds up collections while it follows a long free list, so it may take only a small share of the time.
	const collections, share = 8, 200
	if start := time.Now(); start.After(in.surveyDue) {
		in.thread.Block(func() { in.survey = view.Survey() })
		in.surveyDue = start.Add(min(share*time.Since(start), 10*time.Second))
	}
	recent, totals := in.timeline.Recent(timeline.Kind(q.text("kind")), collections)
	return map[string]any{"areas": view.Areas(), "max": heap.Java.Max(), "generations": in.survey, "collections": recent, "totals": totals}, nil
}

func chart(draw func(*timeline.Timeline, timeline.Window) ([]byte, error)) answer {
	const narrowest, widest = 300, 4000
	return func(in *inspector, q query) web.Response {
		seconds := min(max(q.number("seconds"), 1), int(timeline.Longest.Seconds()))
		svg, err := draw(in.timeline, timeline.Window{Now: time.Now(), Span: time.Duration(seconds) * time.Second, Width: min(max(q.number("width"), narrowest), widest)})
		if err != nil {
			return encode(nil, err)
		}
		return web.Response{Status: web.OK, Type: "image/svg+xml", Body: svg}
	}
}

func (in *inspector) object(q query) (any, error) {
	r, err := in.objects.Find(q.number("object"))
	if err != nil {
		return nil, err
	}
	return in.objects.Describe(r), nil
}

func (in *inspector) path(q query) (any, error) {
	r, err := in.objects.Find(q.number("object"))
	if err != nil {
		return nil, err
	}
	return in.objects.PathTo(r)
}

func describeClass(_ *inspector, q query) (any, error) {
	c, err := view.FindClass(q.number("class"))
	if err != nil {
		return nil, err
	}
	return view.DescribeClass(c), nil
}

func disassemble(_ *inspector, q query) (any, error) {
	c, err := view.FindClass(q.number("class"))
	if err != nil {
		return nil, err
	}
	if i := q.number("method"); i >= 0 && i < len(c.Methods) {
		return view.Disassemble(c.Methods[i]), nil
	}
	return nil, errors.New("The class has no such method.")
}

func (in *inspector) compilation(q query) (any, error) {
	s, err := view.FindMethod(q.number("method"))
	if err != nil {
		return nil, err
	}
	return in.flames.Compilation(s), nil
}

func explain(_ *inspector, q query) (any, error) {
	s, err := view.FindMethod(q.number("method"))
	if err == nil {
		engine.Explain(s.Method)
	}
	return nil, err
}

func (in *inspector) flameGraph(q query) (any, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.fold()
	return in.flames.Graph(q.number("root")), nil
}

func (in *inspector) resetFlames(query) (any, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.fold()
	in.flames = view.Flames{}
	return nil, nil
}

// stop encodes the frames before it looks for their source, during which classes may be unloaded.
func (in *inspector) stop(q query) (any, error) {
	var s *step.Stop
	in.thread.StopTheWorld(func() {
		in.objects.Begin()
		s = in.stepper.Describe(&in.objects, q.number("frame"))
	})
	if s == nil {
		return nil, nil
	}
	encoded, err := json.Marshal(s)
	var lines []string
	in.thread.Block(func() { lines = in.sources.Find(s.Source) })
	return map[string]any{"stop": json.RawMessage(encoded), "lines": lines}, err
}
