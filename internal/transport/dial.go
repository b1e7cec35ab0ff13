package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

type settings struct {
	host                   string
	port                   int
	timeout, aliveInterval time.Duration
	aliveCount             int
	env                    []struct{ Name, Value string }
	forwardAgent           bool
}

func (s *settings) address() string { return net.JoinHostPort(s.host, strconv.Itoa(s.port)) }

type dialer struct{ options Options }

func newDialer(options Options) *dialer { return &dialer{options} }

func (d *dialer) close() {}

func (d *dialer) warn(text string) {
	if d.options.Warn != nil {
		d.options.Warn(text)
	}
}

func (d *dialer) connect(ctx context.Context, target Target) (*sshLink, error) {
	s := &settings{host: cmp.Or(target.Host, target.Name), port: cmp.Or(target.Port, 22), timeout: cmp.Or(target.Timeout, defaultTimeout), aliveInterval: 10 * time.Second, aliveCount: 3}
	pem, err := os.ReadFile(target.KeyFile)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKey(pem)
	if err != nil {
		return nil, err
	}
	config := &ssh.ClientConfig{User: cmp.Or(target.User, "root"), Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()}
	if !target.SkipHostKeyCheck && !regexp.MustCompile(`StrictHostKeyChecking=no`).MatchString(target.Args) {
		file := regexp.MustCompile(`UserKnownHostsFile=([^\s'"]+)`).FindStringSubmatch(target.Args)
		if file == nil {
			return nil, errors.New("UserKnownHostsFile is not set")
		}
		db, err := knownhosts.NewDB(file[1])
		if err != nil {
			return nil, err
		}
		config.HostKeyCallback, config.HostKeyAlgorithms = db.HostKeyCallback(), db.HostKeyAlgorithms(s.address())
	}
	conn, err := (&net.Dialer{Timeout: s.timeout}).DialContext(ctx, "tcp", s.address())
	if err != nil {
		return nil, err
	}
	w := &wire{Conn: conn, opened: time.Now()}
	c, channels, requests, err := ssh.NewClientConn(w, s.address(), config)
	if err != nil {
		return nil, err
	}
	return newSSHLink(ssh.NewClient(c, channels, requests), w, s), nil
}
