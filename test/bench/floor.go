package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
	"golang.org/x/sync/errgroup"
)

const (
	floorCommand = "floor"
	// fleetOperations is how often fleet.yml acts on one host.
	fleetOperations = 22
)

func (b *bench) floorJob(hosts, port int) job {
	self, _ := os.Executable()
	return job{argv: []string{self, floorCommand, strconv.Itoa(hosts), "127.0.0.1:" + strconv.Itoa(port), b.server.User, b.server.KeyFile, b.server.KnownHosts}}
}

// runFloor does the least that any tool over SSH must: it logs in to all hosts
// at once, and for each operation has one kept shell run one small program. It
// shares no code with gplay.
func runFloor() error {
	if len(os.Args) != 7 {
		return fmt.Errorf("usage: bench %s HOSTS ADDRESS USER KEY KNOWN_HOSTS", floorCommand)
	}
	hosts, _ := strconv.Atoi(os.Args[2])
	key, err := os.ReadFile(os.Args[5])
	if err != nil {
		return err
	}
	signer, err := ssh.ParsePrivateKey(key)
	if err != nil {
		return err
	}
	config := &ssh.ClientConfig{User: os.Args[4], Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}}
	if config.HostKeyCallback, err = knownhosts.New(os.Args[6]); err != nil {
		return err
	}
	var group errgroup.Group
	for range hosts {
		group.Go(func() error { return floorHost(os.Args[3], config) })
	}
	return group.Wait()
}

func floorHost(address string, config *ssh.ClientConfig) error {
	client, err := ssh.Dial("tcp", address, config)
	if err != nil {
		return err
	}
	defer client.Close()
	session, err := client.NewSession()
	if err != nil {
		return err
	}
	in, _ := session.StdinPipe() // both fail only after Start
	out, _ := session.StdoutPipe()
	err = session.Start("exec /bin/sh")
	replies := bufio.NewReader(out)
	for i := 0; i < fleetOperations && err == nil; i++ {
		if _, err = in.Write([]byte("stat -c %s:%a:%U /bin/sh || exit\n")); err == nil {
			_, err = replies.ReadString('\n')
		}
	}
	return err
}
