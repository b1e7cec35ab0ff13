package network

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"gplay/modules"
	"gplay/modules/kube/internal/cluster"
	"gplay/modules/kube/internal/define"
	"gplay/modules/kube/internal/node"
)

var flannelModule = modules.Define(define.Info("kube_flannel", "Runs flannel and kube-network-policies on every node, and waits for them. It runs on a control plane."), flannel)

type flannelArgs struct {
	define.OnCluster
	define.WithTimeout
	withPolicies
	Names         []string `arg:"names" doc:"The nodes to wait for."`
	Image         string   `arg:"image" doc:"flannel's image. By default a running daemon keeps its own."`
	PoliciesImage string   `arg:"policies_image" doc:"That of kube-network-policies, likewise."`
}

func flannel(ctx context.Context, t *modules.Task, a *flannelArgs) (*modules.Result, error) {
	h := node.On(t)
	subnet, err := podSubnet(a.Cluster.V)
	if err != nil {
		return nil, err
	}
	running, err := h.Get(ctx, `get -n kube-system daemonsets -l "$1"`, node.NetworkLabel)
	if err != nil {
		return nil, err
	}
	d := daemons{Subnet: subnet.Masked(), Flannel: chooseImage(a.Image, running, flannelDaemon, flannelImage)}
	if a.Policies {
		d.Policies = chooseImage(a.PoliciesImage, running, policiesDaemon, policiesImage)
	}
	content, err := d.manifest()
	if err != nil {
		return nil, err
	}
	changed, err := apply(ctx, t, content)
	if err != nil {
		return nil, err
	}
	unwanted := !a.Policies && slices.ContainsFunc(running, func(o node.Object) bool { return o.Metadata.Name == policiesDaemon })
	result := define.Changed(changed || unwanted)
	if changed {
		define.Foretell(t, result, "pod network: every node runs "+strings.Join(d.images(), " and "))
	}
	if unwanted {
		define.Foretell(t, result, "pod network: NetworkPolicy is no longer enforced")
	}
	if t.Check {
		return result, nil
	}
	if unwanted {
		// The DaemonSet goes last, since it tells the next run that there is more to delete.
		_, err := h.Kubectl(ctx, nil, "-n", "kube-system", "delete", "--ignore-not-found", "clusterrolebinding/gplay:"+policiesDaemon,
			"clusterrole/gplay:"+policiesDaemon, "serviceaccount/"+policiesDaemon, "daemonset/"+policiesDaemon)
		if err != nil {
			return result, err
		}
	}
	return result, d.await(ctx, h, a.Names, a.Timeout, changed)
}

func podSubnet(s cluster.State) (netip.Prefix, error) {
	docs, err := s.Live.Docs()
	if err != nil {
		return netip.Prefix{}, err
	}
	subnet, err := netip.ParsePrefix(cluster.Text(docs.Cluster, "networking", "podSubnet"))
	if err != nil {
		return subnet, fmt.Errorf("the cluster's pod subnet: %w", err)
	}
	return subnet, nil
}

// pullPatience outlasts the kubelet's first three tries to pull an image.
const pullPatience = 90 * time.Second

// await waits for the daemons to be ready, and if they are new, to stay so.
func (d daemons) await(ctx context.Context, h node.Host, nodes []string, seconds int, areNew bool) error {
	uptimes := node.Uptimes{}
	var problems cluster.Problems
	var suspects []node.Object
	pulling := time.Now() // the last time at which no pull was failing
	err := node.Await(ctx, seconds, func() error {
		objects, err := h.Get(ctx, `get -n kube-system daemonsets,pods -l "$1"`, node.NetworkLabel)
		if err != nil {
			return err
		}
		if areNew {
			objects = uptimes.Steady(objects, time.Now())
		}
		problems, suspects = d.lagging(objects, nodes)
		if len(unpulled(suspects)) == 0 {
			pulling = time.Now()
		}
		if time.Since(pulling) > pullPatience {
			return nil
		}
		return problems.Err()
	})
	if len(problems) == 0 || errors.Is(err, modules.ErrUnreachable) {
		return err
	}
	if lacking := unpulled(suspects); len(lacking) > 0 {
		err = fmt.Errorf("%s cannot pull what the pod network needs: %s. Add the images to kube_images_archives, or name your registry's "+
			"in kube_network_flannel_image and kube_network_policies_image, and run cluster.yml again", strings.Join(lacking, ", "), strings.Join(d.images(), " and "))
	}
	logs, _ := h.Logs(ctx, suspects[:min(len(suspects), 4)]) // the failure stands without them
	return fmt.Errorf("%w\n%s", err, logs)
}
