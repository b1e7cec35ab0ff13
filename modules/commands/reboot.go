package commands

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gplay/internal/fault"
	"gplay/internal/python/shlex"
	"gplay/internal/wait"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

var rebootModule = modules.Define(modules.Info{
	Name: "reboot", Summary: "Reboots the host and waits until it is back.", CheckMode: true,
	Notes: []string{"The default commands are Linux's: `shutdown -r`, or `reboot` on a host that has no `shutdown`."},
}, reboot)

type rebootArgs struct {
	BootTimeCommand string   `arg:"boot_time_command" default:"cat /proc/sys/kernel/random/boot_id" doc:"A command whose output changes with each boot, and only then."`
	ConnectTimeout  int      `arg:"connect_timeout" aliases:"connect_timeout_sec" doc:"Seconds that one attempt to reach the host may take."`
	Msg             string   `arg:"msg" default:"Reboot initiated by Ansible" doc:"What logged-in users are told."`
	PostRebootDelay int      `arg:"post_reboot_delay" aliases:"post_reboot_delay_sec" default:"0" doc:"Seconds to wait before looking for the host."`
	PreRebootDelay  int      `arg:"pre_reboot_delay" aliases:"pre_reboot_delay_sec" default:"0" doc:"Seconds of notice for shutdown, rounded down to minutes."`
	RebootCommand   string   `arg:"reboot_command" doc:"The command that reboots, with its arguments."`
	RebootTimeout   int      `arg:"reboot_timeout" aliases:"reboot_timeout_sec" default:"600" doc:"Seconds to wait for the new boot, and again for test_command."`
	SearchPaths     []string `arg:"search_paths" default:"/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin" doc:"The only folders in which the command is looked for."`
	TestCommand     string   `arg:"test_command" default:"whoami" doc:"A command that succeeds once the host is ready."`
}

type rebootResult struct {
	waitResult
	Rebooted bool `result:"rebooted" doc:"Whether the host was told to reboot."`
}

func reboot(ctx context.Context, t *modules.Task, a *rebootArgs) (*rebootResult, error) {
	result := &rebootResult{}
	if t.Host.Route().Local {
		return result, errors.New("running reboot with a local connection would reboot the controller")
	}
	if t.Host.Route().Container {
		return result, errors.New("running reboot in a container or a chroot could reboot the machine that holds it")
	}
	if t.Check {
		result.Changed, result.Rebooted = true, true
		return result, nil
	}
	oldBoot, err := shellOutput(ctx, t, a.BootTimeCommand)
	if err != nil {
		return result, err
	}
	line, err := a.commandLine(ctx, t.Host)
	if err != nil {
		return result, err
	}
	began := time.Now()
	if err := shutDown(ctx, t, line); err != nil {
		return result, err
	}
	result.Rebooted = true
	err = a.awaitBoot(ctx, t, oldBoot)
	result.Changed, result.Elapsed = err == nil, int(time.Since(began).Seconds())
	return result, err
}

// shutDown runs the command, which may well be cut off by its own success.
func shutDown(ctx context.Context, t *modules.Task, line string) error {
	out, err := runLine(ctx, t, line)
	const terminated = 128 + 15
	if err == nil && out.Code > 0 && out.Code != terminated {
		return fmt.Errorf("the reboot command failed: %s", strings.TrimSpace(string(out.Stdout)+" "+string(out.Stderr)))
	}
	return context.Cause(ctx)
}

func (a *rebootArgs) awaitBoot(ctx context.Context, t *modules.Task, oldBoot string) error {
	if err := fault.Join(t.Host.Reset(), wait.For(ctx, kit.Seconds(a.PostRebootDelay))); err != nil {
		return err
	}
	wait := retry{host: t.Host, attempt: kit.Seconds(a.ConnectTimeout), pause: time.Second, limit: kit.Seconds(a.RebootTimeout)}
	err := wait.until(ctx, "last boot time check", func(ctx context.Context) error {
		boot, err := shellOutput(ctx, t, a.BootTimeCommand)
		if err == nil && (boot == "" || boot == oldBoot) {
			return errors.New("the host has not booted again")
		}
		return err
	})
	if err != nil {
		return err
	}
	wait.attempt = 0
	return wait.until(ctx, "post-reboot test command", func(ctx context.Context) error {
		_, err := shellOutput(ctx, t, a.TestCommand)
		return err
	})
}

func (a *rebootArgs) commandLine(ctx context.Context, host modules.Host) (string, error) {
	type candidate struct{ name, arguments string }
	candidates := []candidate{{"shutdown", shlex.Join([]string{"-r", strconv.Itoa(max(0, a.PreRebootDelay) / 60), a.Msg})}, {"reboot", ""}}
	name, arguments, _ := strings.Cut(strings.TrimSpace(a.RebootCommand), " ")
	if strings.HasPrefix(name, "/") {
		return a.RebootCommand, nil
	}
	if name != "" {
		candidates = []candidate{{name, arguments}}
	}
	var queries []modules.Query
	for _, candidate := range candidates {
		for _, dir := range a.SearchPaths {
			queries = append(queries, modules.Query{Path: dir + "/" + candidate.name, Follow: true})
		}
	}
	files, err := host.Look(ctx, queries...)
	if err != nil {
		return "", err
	}
	for i, file := range files {
		if file.Exists {
			return shlex.Quote(queries[i].Path) + " " + candidates[i/len(a.SearchPaths)].arguments, nil
		}
	}
	return "", fmt.Errorf("unable to find the command %q in the search paths: %s", candidates[0].name, strings.Join(a.SearchPaths, ", "))
}
