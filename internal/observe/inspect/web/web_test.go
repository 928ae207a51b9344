package web

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func echo(r Request) Response {
	return Response{OK, "text/plain", []byte("secret " + r.Method + " " + r.Path + " " + r.Query.Get("q"))}
}

func listen(t *testing.T) *Server {
	s, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	go s.Serve(echo)
	return s
}

// exchange sends raw text to the server, and reads the answer as a client would.
func exchange(t *testing.T, s *Server, request string) (*http.Response, string) {
	t.Helper()
	c, err := net.Dial("tcp", s.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if _, err := io.WriteString(c, request); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response, string(body)
}

func TestGuards(t *testing.T) {
	s := listen(t)
	fill := strings.NewReplacer("TOKEN", s.token, "HALF", s.token[:tokenBytes], "OTHER", listen(t).token, "HERE", s.Addr().String(), "|", "\r\n")
	for request, want := range map[string]int{
		"GET /TOKEN/ HTTP/1.1|Host: HERE":                              200,
		"GET /TOKEN/ HTTP/1.1|Host: LocalHost:9":                       200,
		"GET /TOKEN/ HTTP/1.1|Host: [::1]:9":                           200,
		"POST /TOKEN/ HTTP/1.1|Host: HERE|Origin: http://HERE":         200,
		"GET / HTTP/1.1|Host: HERE":                                    403,
		"GET // HTTP/1.1|Host: HERE":                                   403,
		"GET /TOKEN HTTP/1.1|Host: HERE":                               403,
		"GET /HALF/ HTTP/1.1|Host: HERE":                               403,
		"GET /OTHER/ HTTP/1.1|Host: HERE":                              403,
		"GET /TOKEN0/ HTTP/1.1|Host: HERE":                             403,
		"GET /TOKEN/ HTTP/1.0":                                         403,
		"GET /TOKEN/ HTTP/1.1|Host: site.invalid":                      403,
		"GET /TOKEN/ HTTP/1.1|Host: localhost.site.invalid:80":         403,
		"GET /TOKEN/ HTTP/1.1|Host: HERE|Host: site.invalid":           403,
		"POST /TOKEN/ HTTP/1.1|Host: HERE|Origin: http://site.invalid": 403,
		"POST /TOKEN/ HTTP/1.1|Host: HERE|Origin: http://127.0.0.1:9":  403,
		"POST /TOKEN/ HTTP/1.1|Host: HERE|Origin: null":                403,
		"GET http://site.invalid/TOKEN/ HTTP/1.1|Host: HERE":           400,
		"GET /TOKEN/%zz HTTP/1.1|Host: HERE":                           400,
		"GET /TOKEN/ HTTP/1.1|Host: HERE|no colon":                     400,
		"hello": 400,
	} {
		response, body := exchange(t, s, fill.Replace(request+"||"))
		if response.StatusCode != want || strings.Contains(body, "secret") != (want == 200) {
			t.Errorf("%s: got %s %q, want %d", request, response.Status, body, want)
		}
		if policy := response.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") {
			t.Errorf("%s: the policy is %q", request, policy)
		}
	}
}

func TestRequestReachesTheHandler(t *testing.T) {
	s := listen(t)
	if !s.Addr().(*net.TCPAddr).IP.IsLoopback() || s.URL() != "http://"+s.Addr().String()+"/"+s.token+"/" || len(s.token) != 32 {
		t.Errorf("the server is at %s", s.URL())
	}
	if _, body := exchange(t, s, "POST /"+s.token+"/api/step?q=a%24b HTTP/1.1\r\nHost: localhost\r\n\r\n"); body != "secret POST api/step a$b" {
		t.Errorf("got %q", body)
	}
}

func TestEndlessHeadersAreCutOff(t *testing.T) {
	s := listen(t)
	start := "GET /" + s.token + "/ HTTP/1.1\r\nHost: localhost\r\nCookie: "
	if response, _ := exchange(t, s, start+strings.Repeat("x", longestRequest-len(start))); response.StatusCode != 400 {
		t.Errorf("got %s", response.Status)
	}
}

func TestNoTargetPassesWithoutTheToken(t *testing.T) {
	s := listen(t)
	rapid.Check(t, func(t *rapid.T) {
		target := rapid.StringMatching(`[/.%?#*:a-f0-9 ]{0,40}`).Draw(t, "target")
		if r := s.answer("GET "+target+" HTTP/1.1", map[string][]string{"Host": {"localhost"}}, echo); r.Status == OK {
			t.Fatalf("got %q", r.Body)
		}
	})
}
