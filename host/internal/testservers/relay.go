package testservers

import (
	"io"
	"net"
	"sync"
	"testing"
)

// Relay hands TCP connections on to a server, and can break them.
type Relay struct {
	// Address is 127.0.0.1:PORT.
	Address string
	mu      sync.Mutex
	open    []net.Conn
}

// StartRelay serves until the test ends.
func StartRelay(t testing.TB, server string) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{Address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		r.Break()
	})
	go func() {
		for in, err := listener.Accept(); err == nil; in, err = listener.Accept() {
			out, err := net.Dial("tcp", server)
			if err != nil {
				_ = in.Close()
				continue
			}
			r.mu.Lock()
			r.open = append(r.open, in, out)
			r.mu.Unlock()
			go pour(in, out)
			go pour(out, in)
		}
	}()
	return r
}

func pour(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

// Break closes every connection made so far.
func (r *Relay) Break() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.open = nil
}
