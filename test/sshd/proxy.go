package sshd

import (
	"bytes"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy passes connections to a Server, and can delay or break them.
type Proxy struct {
	Port int

	listener net.Listener
	upstream string
	delay    time.Duration
	trips    atomic.Int64
	budget   atomic.Int64 // bytes to the server until the links drop; 0 is no limit

	mu    sync.Mutex
	links []*proxyLink
}

type proxyLink struct {
	client, server net.Conn
	silent         atomic.Bool
	forgotten      atomic.Bool
	answered       atomic.Bool // the server spoke last
}

// Proxy starts a proxy that adds roundTrip to every exchange with the server.
func (s *Server) Proxy(roundTrip time.Duration) (*Proxy, error) {
	listener, port, err := listen()
	if err != nil {
		return nil, err
	}
	p := &Proxy{Port: port, listener: listener, upstream: "127.0.0.1:" + strconv.Itoa(s.Port), delay: roundTrip / 2}
	go p.serve()
	return p, s.trust(port)
}

// RoundTrips counts how often a client has spoken after hearing the server.
func (p *Proxy) RoundTrips() int { return int(p.trips.Load()) }

// Drop closes every connection. New ones are still served.
func (p *Proxy) Drop() { p.each((*proxyLink).close) }

// DropAfter calls Drop once n more bytes have gone to the server.
func (p *Proxy) DropAfter(n int64) { p.budget.Store(n) }

// Silence makes every connection swallow what it is sent, and stay open. New
// ones are still served.
func (p *Proxy) Silence() { p.each(func(l *proxyLink) { l.silent.Store(true) }) }

// Forget does to every connection what a NAT does to an idle one: it is closed
// only when its client next speaks.
func (p *Proxy) Forget() { p.each(func(l *proxyLink) { l.forgotten.Store(true) }) }

// Close stops the proxy and drops its connections.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Drop()
}

func (p *Proxy) each(do func(*proxyLink)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, link := range p.links {
		do(link)
	}
}

func (l *proxyLink) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

func (p *Proxy) serve() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", p.upstream)
		if err != nil {
			_ = client.Close()
			continue
		}
		link := &proxyLink{client: client, server: server}
		p.mu.Lock()
		p.links = append(p.links, link)
		p.mu.Unlock()
		go p.pass(link, client, server)
		go p.pass(link, server, client)
	}
}

type parcel struct {
	data []byte
	due  time.Time
}

// pass carries one direction of a link.
func (p *Proxy) pass(link *proxyLink, from, to net.Conn) {
	parcels := make(chan parcel, 256)
	defer close(parcels)
	go func() {
		defer link.close()
		for parcel := range parcels {
			time.Sleep(time.Until(parcel.due))
			if to == link.client {
				link.answered.Store(true)
			}
			_, _ = to.Write(parcel.data) // the other direction sees the fault
		}
	}()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || from == link.client && !p.admit(link, n) {
			return
		}
		if !link.silent.Load() {
			parcels <- parcel{bytes.Clone(buffer[:n]), time.Now().Add(p.delay)}
		}
	}
}

// admit accounts for n bytes from a client, and reports whether they pass.
func (p *Proxy) admit(link *proxyLink, n int) bool {
	if link.answered.Swap(false) {
		p.trips.Add(1)
	}
	if p.budget.Load() > 0 && p.budget.Add(-int64(n)) <= 0 {
		p.Drop()
		return false
	}
	return !link.forgotten.Load()
}
