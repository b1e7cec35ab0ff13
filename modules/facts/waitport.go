package facts

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"gplay/modules"
)

// maxGreeting is how much of what a port sends is searched.
const maxGreeting = 1 << 20

func (w *waiter) portClosed(ctx context.Context) (bool, error) {
	open, err := w.tryPort(ctx, seconds(w.ConnectTimeout), false)
	return !open, err
}

func (w *waiter) portReady(ctx context.Context) (bool, error) {
	return w.tryPort(ctx, min(seconds(w.ConnectTimeout), time.Until(w.deadline)), w.pattern != nil)
}

// tryPort reports whether the port is open and, if search, sends the pattern.
func (w *waiter) tryPort(ctx context.Context, patience time.Duration, search bool) (bool, error) {
	patience = max(patience, time.Second)
	dialing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := w.host.Dial(dialing, net.JoinHostPort(w.Host, strconv.Itoa(w.Port)))
	switch {
	case errors.Is(err, modules.ErrNoDial):
		return w.tryPortByProgram(ctx, patience, search)
	case errors.Is(err, modules.ErrUnreachable) && dialing.Err() == nil:
		return false, err
	case err != nil:
		return false, context.Cause(ctx)
	}
	defer conn.Close()
	if !search {
		return true, nil
	}
	// SSH's channels have no deadlines, but closing one ends a read.
	reading, stop := context.WithDeadline(ctx, w.deadline)
	defer stop()
	context.AfterFunc(reading, func() { conn.Close() })
	return w.searchStream(io.LimitReader(conn, maxGreeting))
}

func (w *waiter) searchStream(stream io.Reader) (bool, error) {
	var data []byte
	for chunk := make([]byte, 32<<10); ; {
		n, readErr := stream.Read(chunk)
		data = append(data, chunk[:n]...)
		if found, err := w.matches(data); found || err != nil || readErr != nil {
			return found, err
		}
	}
}

// connectScript prints "open" and then, for $4 seconds, what the port sends.
const connectScript = `host=$1 port=$2 patience=$3 listen=$4 most=$5
if command -v bash >/dev/null && command -v timeout >/dev/null; then
	timeout $((patience + listen)) bash -c 'exec 3<>"/dev/tcp/$1/$2" && echo open && [ "$3" != 0 ] && exec timeout "$3" cat <&3' \
		bash "$host" "$port" "$listen" | head -c "$most"
	exit 0
fi
if command -v nc >/dev/null; then nc=nc; elif command -v busybox >/dev/null; then nc='busybox nc'; else exit 127; fi
case $($nc --help 2>&1) in
*BusyBox*) $nc -w "$patience" "$host" "$port" -e true ;;
*) $nc -z -w "$patience" "$host" "$port" ;;
esac || exit 0
echo open
[ "$listen" = 0 ] || sleep "$listen" | timeout "$listen" $nc "$host" "$port" | head -c "$most"
exit 0`

func (w *waiter) tryPortByProgram(ctx context.Context, patience time.Duration, search bool) (bool, error) {
	if w.Host == "" || w.Host[0] == '-' || strings.Contains(w.Host, "/") {
		return false, fmt.Errorf("%q is not a host's name", w.Host)
	}
	var listen time.Duration
	if search {
		listen = max(time.Second, min(w.listen, time.Until(w.deadline)))
	}
	whole := func(span time.Duration) string { return strconv.Itoa(int(math.Ceil(span.Seconds()))) }
	out, err := w.host.Run(ctx, modules.Command{
		Script: connectScript,
		Args:   []string{w.Host, strconv.Itoa(w.Port), whole(patience), whole(listen), strconv.Itoa(maxGreeting)},
	})
	if err != nil {
		return false, err
	}
	if out.Code != 0 {
		return false, errors.New("cannot probe the port: the host's sshd does not forward connections, and it has neither bash nor nc")
	}
	greeting, open := bytes.CutPrefix(out.Stdout, []byte("open\n"))
	if !open || !search {
		return open, nil
	}
	w.listen = 2 * listen
	return w.matches(greeting)
}

var tcpStates = map[string]string{
	"ESTABLISHED": "01", "SYN_SENT": "02", "SYN_RECV": "03", "FIN_WAIT1": "04", "FIN_WAIT2": "05", "TIME_WAIT": "06",
}

func (w *waiter) drained(ctx context.Context) (bool, error) {
	var states []string
	for _, name := range w.ActiveStates {
		if tcpStates[name] == "" {
			return false, fmt.Errorf("unknown active_connection_state (%s) defined", name)
		}
		states = append(states, tcpStates[name])
	}
	local, err := w.resolve(ctx, w.Host)
	if err != nil {
		return false, err
	}
	excluded, err := w.resolve(ctx, w.ExcludeHosts...)
	if err != nil {
		return false, err
	}
	out, err := w.host.Run(ctx, modules.Command{Script: `uname -m && cat /proc/net/tcp && { cat /proc/net/tcp6 || :; }`})
	if err != nil {
		return false, err
	}
	if out.Code != 0 {
		return false, errors.New("state=drained needs /proc/net/tcp, which the host lacks")
	}
	machine, table, _ := strings.Cut(string(out.Stdout), "\n")
	bigEndian := machine == "s390x" || machine == "ppc64"
	return !slices.ContainsFunc(lines(table), func(line string) bool {
		near, far := parseSocket(word(line, 1), bigEndian), parseSocket(word(line, 2), bigEndian)
		return int(near.Port()) == w.Port && slices.Contains(states, word(line, 3)) && !slices.Contains(excluded, far.Addr()) &&
			(slices.Contains(local, near.Addr()) || slices.ContainsFunc(local, netip.Addr.IsUnspecified))
	}), nil
}

// parseSocket reads an address of /proc/net/tcp, whose 32-bit words are in the
// host's byte order.
func parseSocket(text string, bigEndian bool) netip.AddrPort {
	addressText, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(addressText)
	if !bigEndian {
		for group := range slices.Chunk(raw, 4) {
			slices.Reverse(group)
		}
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

// resolve returns the addresses that names have on the host.
func (w *waiter) resolve(ctx context.Context, names ...string) ([]netip.Addr, error) {
	var addresses []netip.Addr
	for _, name := range names {
		if address, err := netip.ParseAddr(name); err == nil {
			addresses = append(addresses, address.Unmap())
			continue
		}
		out, err := w.host.Run(ctx, modules.Command{Script: `case $1 in -*) exit 1 ;; esac; getent ahosts "$1"`, Args: []string{name}})
		if err != nil {
			return nil, err
		}
		if out.Code != 0 {
			return nil, fmt.Errorf("the host cannot resolve %q with getent", name)
		}
		for _, line := range lines(string(out.Stdout)) {
			if address, err := netip.ParseAddr(word(line, 0)); err == nil {
				addresses = append(addresses, address.Unmap())
			}
		}
	}
	return addresses, nil
}
