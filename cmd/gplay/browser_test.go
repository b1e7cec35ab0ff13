package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// devTools speaks Chromium's debugging protocol over a pair of pipes.
type devTools struct {
	ts      *testscript.TestScript
	to      *os.File
	from    *bufio.Reader
	calls   int
	session string
}

type devToolsReply struct {
	TargetID  string          `json:"targetId"`
	SessionID string          `json:"sessionId"`
	Exception json.RawMessage `json:"exceptionDetails"`
	Result    struct{ Value json.RawMessage }
}

func (d *devTools) call(method, params string) devToolsReply {
	d.calls++
	session := ""
	if d.session != "" {
		session = fmt.Sprintf(`"sessionId":%q,`, d.session)
	}
	_, err := fmt.Fprintf(d.to, `{%s"id":%d,"method":%q,"params":%s}`+"\x00", session, d.calls, method, params)
	d.ts.Check(err)
	for {
		line, err := d.from.ReadBytes(0)
		d.ts.Check(err)
		var message struct {
			ID     int
			Error  json.RawMessage
			Result devToolsReply
		}
		d.ts.Check(json.Unmarshal(line[:len(line)-1], &message))
		if message.Error != nil || message.Result.Exception != nil {
			d.ts.Fatalf("%s: %s", method, line)
		}
		if message.ID == d.calls {
			return message.Result
		}
	}
}

func (d *devTools) evaluate(expression string) string {
	quoted, err := json.Marshal(expression)
	d.ts.Check(err)
	return string(d.call("Runtime.evaluate", `{"returnByValue":true,"expression":`+string(quoted)+`}`).Result.Value)
}

func browse(ts *testscript.TestScript, _ bool, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	commands, to, err := os.Pipe()
	ts.Check(err)
	from, replies, err := os.Pipe()
	ts.Check(err)
	browser := exec.CommandContext(ctx, "chromium", strings.Fields(`--headless --remote-debugging-pipe --disable-gpu --disable-quic
		--no-first-run --disable-background-networking --disable-component-update --disable-sync`)...)
	browser.Args = append(browser.Args, "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+ts.MkAbs(".browser"))
	if os.Geteuid() == 0 {
		browser.Args = append(browser.Args, "--no-sandbox")
	}
	browser.Env, browser.ExtraFiles = append(os.Environ(), "HOME="+ts.MkAbs(".browser")), []*os.File{commands, replies}
	ts.Check(browser.Start())
	commands.Close()
	replies.Close()
	defer func() {
		// Chromium ends when its pipe does.
		to.Close()
		_ = browser.Wait()
		from.Close()
	}()
	d := &devTools{ts: ts, to: to, from: bufio.NewReader(from)}
	page := d.call("Target.createTarget", `{"url":"about:blank"}`)
	d.session = d.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, page.TargetID)).SessionID
	// The page must be harmless without the help of its own policy.
	d.call("Page.setBypassCSP", `{"enabled":true}`)
	d.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, "file://"+ts.MkAbs(args[0])))
	for d.evaluate(`location.protocol + document.readyState`) != `"file:complete"` {
		time.Sleep(20 * time.Millisecond)
	}
	d.evaluate(`all = selector => [...document.querySelectorAll(selector)], texts = selector => all(selector).map(e => e.innerText), 0`)
	for _, expression := range args[1:] {
		fmt.Fprintln(ts.Stdout(), d.evaluate(expression))
	}
}
