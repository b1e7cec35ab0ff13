package kube

import (
	"context"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"gplay/modules"
	"gplay/modules/kube/internal/cluster"
)

var containerdModule = modules.Define(info("kube_containerd", "Writes containerd's configuration, and has containerd run with it."), containerd)

type containerdArgs struct {
	SandboxImage string   `arg:"sandbox_image,required" doc:"The pause image."`
	CgroupDriver string   `arg:"cgroup_driver" default:"systemd" choices:"systemd,cgroupfs" doc:"The kubelet's cgroup driver."`
	Config       document `arg:"config" doc:"More configuration, in version 2 of the format."`
	Later        bool     `arg:"later" doc:"Leave a running containerd alone, and return stale instead."`
}

type containerdResult struct {
	modules.Result
	Stale bool `result:"stale" doc:"Whether containerd still has to restart."`
}

func containerd(ctx context.Context, t *modules.Task, a *containerdArgs) (*containerdResult, error) {
	type doc = cluster.Doc
	config, err := toml.Marshal(cluster.Merge(doc{
		"version": 2,
		"plugins": doc{"io.containerd.grpc.v1.cri": doc{
			"sandbox_image": a.SandboxImage,
			"cni":           doc{"bin_dir": "/opt/cni/bin", "conf_dir": "/etc/cni/net.d"},
			"containerd": doc{"runtimes": doc{"runc": doc{
				"runtime_type": "io.containerd.runc.v2",
				"options":      doc{"SystemdCgroup": a.CgroupDriver == "systemd"},
			}}},
		}},
	}, a.Config.Doc))
	if err != nil {
		return nil, fmt.Errorf("the configuration is not TOML: %w", err)
	}
	result, stale, err := service{
		unit: "containerd", restart: "restart",
		// It can hold a registry's password.
		files: []file{{"/etc/containerd/config.toml", banner + string(config), 0o600, []string{"containerd", "--config", "%s", "config", "dump"}}},
		ready: `ctr plugins ls | grep -q 'grpc\.v1  *cri .* ok' || fail "its CRI plugin does not work: see journalctl -u containerd"`,
	}.ensure(ctx, t, a.Later)
	return &containerdResult{result, stale}, err
}

const banner = "# Written by gplay. The next run undoes changes made here.\n"
