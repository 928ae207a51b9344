// Package web is the inspector's HTTP server, and its guards.
//
// It imports nothing of Kopi. It listens on loopback only, and answers one request without a body on each connection. A
// handler sees only requests that have the token, name this machine as their host, and come from no other site.
//
// It does without net/http, which every run of Kopi would pay for. Linking that package's server adds 2.6 MiB to the peak
// resident memory of kopi -version (17.2 MiB), and 0.29 ms to its initializers (0.48 ms). These are medians of 30 runs,
// by time(1) and GODEBUG=inittrace=1, with Go 1.26.
package web

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	longestRequest  = 32 << 10 // a browser sends all the cookies that other servers on this machine have set
	patience        = 10 * time.Second
	mostConnections = 64
	tokenBytes      = 16
)

// guards lets the page load only its own files, and makes the browser refuse to turn a string into markup.
const guards = "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'\r\n" +
	"X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\nCross-Origin-Resource-Policy: same-origin\r\n" +
	"Cache-Control: no-store\r\nConnection: close\r\n"

// Status is the code and the reason of a response.
type Status string

// The statuses.
const (
	OK         Status = "200 OK"
	BadRequest Status = "400 Bad Request"
	Forbidden  Status = "403 Forbidden"
	NotFound   Status = "404 Not Found"
)

// Request is one that has passed the guards.
type Request struct {
	Method string
	Path   string // after the token and its slash
	Query  url.Values
}

// Response is a whole answer.
type Response struct {
	Status Status
	Type   string
	Body   []byte
}

// Failure is a response that explains itself in plain text.
func Failure(status Status, reason string) Response {
	return Response{status, "text/plain; charset=utf-8", []byte(reason)}
}

// Server is a socket and its token.
type Server struct {
	net.Listener
	token string
}

// Listen opens a port, or with 0 any free one.
func Listen(port int) (*Server, error) {
	var secret [tokenBytes]byte
	if _, err := unix.Getrandom(secret[:], 0); err != nil {
		return nil, fmt.Errorf("making a token: %w", err)
	}
	l, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, err
	}
	return &Server{l, fmt.Sprintf("%x", secret)}, nil
}

// URL returns the address of the page.
func (s *Server) URL() string { return "http://" + s.Addr().String() + "/" + s.token + "/" }

// Serve answers requests until the server is closed.
func (s *Server) Serve(handle func(Request) Response) {
	open := make(chan struct{}, mostConnections)
	for {
		c, err := s.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // The program may have taken all file descriptors for now.
			time.Sleep(time.Second)
			continue
		}
		open <- struct{}{}
		go func() {
			s.converse(c, handle)
			<-open
		}()
	}
}

// converse ignores the connection's errors, since only the client could be told.
func (s *Server) converse(c net.Conn, handle func(Request) Response) {
	defer c.Close()
	_ = c.SetReadDeadline(time.Now().Add(patience))
	in := textproto.NewReader(bufio.NewReader(io.LimitReader(c, longestRequest)))
	line, err := in.ReadLine()
	if err != nil {
		return
	}
	r := Failure(BadRequest, "The request's headers are malformed or too long.")
	if header, err := in.ReadMIMEHeader(); err == nil {
		r = s.answer(line, header, handle)
	}
	_ = c.SetWriteDeadline(time.Now().Add(patience))
	head := fmt.Appendf(nil, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n%s\r\n", r.Status, r.Type, len(r.Body), guards)
	_, _ = (&net.Buffers{head, r.Body}).WriteTo(c)
}

func (s *Server) answer(line string, header textproto.MIMEHeader, handle func(Request) Response) Response {
	words := strings.Split(line, " ")
	if len(words) != 3 || !strings.HasPrefix(words[1], "/") || !strings.HasPrefix(words[2], "HTTP/1.") {
		return Failure(BadRequest, "This is not an HTTP/1 request.")
	}
	target, err := url.ParseRequestURI(words[1])
	if err != nil {
		return Failure(BadRequest, "The address is malformed.")
	}
	// A site whose name resolves to this machine would otherwise be of the page's own origin. A tunnel may change the port.
	hosts := header.Values("Host")
	if len(hosts) != 1 || !isLoopback(hosts[0]) {
		return Failure(Forbidden, "The inspector answers only to 127.0.0.1 and localhost.")
	}
	if origin := header.Get("Origin"); origin != "" && origin != "http://"+hosts[0] {
		return Failure(Forbidden, "The inspector answers only its own page.")
	}
	token, path, found := strings.Cut(target.Path[1:], "/")
	if !found || !s.isToken(token) {
		return Failure(Forbidden, "Open the whole address that Kopi printed, with its token and the last slash.")
	}
	return handle(Request{words[0], path, target.Query()})
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "127.0.0.1" || host == "::1" || strings.EqualFold(host, "localhost")
}

// isToken takes the same time wherever a guess differs. crypto/subtle would bring the initializers of the FIPS module.
func (s *Server) isToken(guess string) bool {
	if len(guess) != len(s.token) {
		return false
	}
	var difference byte
	for i := range len(guess) {
		difference |= guess[i] ^ s.token[i]
	}
	return difference == 0
}
