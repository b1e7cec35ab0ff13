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
	// fleetActions is how many tasks and loop items of fleet.yml act on a host.
	fleetActions = 22
	// fleetOperations also counts the look that comes before a file is changed.
	fleetOperations = 36
)

func (b *bench) floorJob(hosts, port, operations int) job {
	self, _ := os.Executable()
	return job{argv: []string{self, floorCommand, strconv.Itoa(hosts), "127.0.0.1:" + strconv.Itoa(port), b.server.User, b.server.KeyFile, b.server.KnownHosts, strconv.Itoa(operations)}}
}

// runFloor does the least that any tool over SSH must: it logs in to all hosts
// at once, and for each operation has one kept shell run one small program. It
// shares no code with gplay.
func runFloor() error {
	if len(os.Args) != 8 {
		return fmt.Errorf("usage: bench %s HOSTS ADDRESS USER KEY KNOWN_HOSTS OPERATIONS", floorCommand)
	}
	hosts, _ := strconv.Atoi(os.Args[2])
	operations, _ := strconv.Atoi(os.Args[7])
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
		group.Go(func() error { return floorHost(os.Args[3], config, operations) })
	}
	return group.Wait()
}

func floorHost(address string, config *ssh.ClientConfig, operations int) error {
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
	for i := 0; i < operations && err == nil; i++ {
		if _, err = in.Write([]byte("stat -c %s:%a:%U /bin/sh || exit\n")); err == nil {
			_, err = replies.ReadString('\n')
		}
	}
	return err
}
