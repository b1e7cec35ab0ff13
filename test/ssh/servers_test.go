package ssh_test

import (
	"net"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"gplay/test/sshd"
)

func (s *script) sshd(args []string) {
	dir := s.MkAbs(args[0])
	s.Check(os.MkdirAll(dir, 0o700))
	server, err := sshd.New(dir, args[1:]...)
	s.Check(err)
	s.Defer(server.Close)
	s.servers[args[0]] = server
	s.Setenv("PORT_"+args[0], strconv.Itoa(server.Port))
}

func (s *script) proxy(args []string) {
	proxy, err := s.servers[args[1]].Proxy(0)
	s.Check(err)
	s.Defer(proxy.Close)
	if len(args) > 2 {
		proxy.DropAfter(int64(s.number(args[2])))
	}
	s.proxies[args[0]] = proxy
	s.Setenv("PORT_"+args[0], strconv.Itoa(proxy.Port))
}

func (s *script) link(args []string) {
	proxy := s.proxies[args[1]]
	map[string]func(){"drop": proxy.Drop, "silence": proxy.Silence, "forget": proxy.Forget}[args[0]]()
}

func (s *script) hosts(args []string) {
	port := s.number(s.Getenv("PORT_" + args[len(args)-1]))
	s.Check(os.WriteFile(s.MkAbs("hosts.yaml"), []byte(s.servers[args[1]].Inventory(s.number(args[0]), port)), 0o600))
}

func (s *script) logins(args []string) {
	total := s.servers[args[0]].Logins()
	if got := total - s.counted[args[0]]; got != s.number(args[1]) {
		s.Fatalf("there were %d logins", got)
	}
	s.counted[args[0]] = total
}

func (s *script) agent(keyFiles []string) {
	keyring := agent.NewKeyring()
	for _, file := range keyFiles {
		key, err := ssh.ParseRawPrivateKey([]byte(s.ReadFile(file)))
		s.Check(err)
		s.Check(keyring.Add(agent.AddedKey{PrivateKey: key}))
	}
	// The script's own folder may have too long a name for a socket.
	dir, err := os.MkdirTemp("", "agent")
	s.Check(err)
	s.Defer(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	s.Check(err)
	s.Defer(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(keyring, conn) }()
		}
	}()
	s.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
}
