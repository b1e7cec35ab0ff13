package proof

import (
	"context"
	"slices"
	"time"

	"gplay/modules"
	"gplay/modules/kube/internal/cluster"
	"gplay/modules/kube/internal/define"
	"gplay/modules/kube/internal/node"
)

var podsModule = modules.Define(define.Info("kube_proof_pods", "Waits for the system pods and starts a trial pod on each node, or removes the trial pods. It runs on a control plane."), pods)

type podsArgs struct {
	define.OnCluster
	define.WithTimeout
	Names []string `arg:"names" doc:"The nodes to prove."`
	State string   `arg:"state" default:"started" choices:"started,absent" doc:"Whether the trial pods run."`
}

type podsResult struct {
	modules.Result
	Trials map[string]trial `result:"trials" doc:"For each node that can be proven, the option of kube_proof_reach."`
}

// trial is what one node's pod must reach.
type trial struct {
	Pod        string `json:"pod" result:"pod"`
	Service    string `json:"service" result:"service"`
	NameServer string `json:"name_server" result:"name_server"`
	Name       string `json:"name" result:"name"`
	PeerNode   string `json:"peer_node" result:"peer_node"` // empty in a cluster of one node
	Peer       string `json:"peer" result:"peer"`
}

const trialApp = "gplay-proof"

func pods(ctx context.Context, t *modules.Task, a *podsArgs) (*podsResult, error) {
	h, result := node.On(t), &podsResult{Trials: map[string]trial{}}
	if t.Check {
		return result, nil
	}
	// A run that was killed has left its pods.
	_, err := h.Kubectl(ctx, nil, "-n", "kube-system", "delete", "pods", "--wait=false", "-l", "k8s-app="+trialApp)
	if err != nil || a.State == "absent" {
		return result, err
	}
	docs, err := a.Cluster.V.Live.Docs()
	if err != nil {
		return nil, err
	}
	uptimes := node.Uptimes{}
	return result, node.Await(ctx, a.Timeout, func() error {
		v, err := look(ctx, h)
		if err != nil {
			return err
		}
		steady := view(uptimes.Steady(v, time.Now()))
		if obstacle := v.obstacle(a.Cluster.V.Record.Network); obstacle != "" {
			result.Warnings = []string{"The network between pods is not proven: " + obstacle}
			return steady.lagging(a.Names, false).Err()
		}
		ring := v.ring(a.Names)
		for _, name := range ring {
			if _, started := v.trialPod(name); started || v.awaitsFlannel(name) {
				continue
			}
			if err := h.Create(ctx, v.newTrialPod(name, 2*a.Timeout)); err != nil {
				return err
			}
		}
		if err := append(steady.lagging(a.Names, true), v.laggingTrials(ring)...).Err(); err != nil {
			return err
		}
		result.Trials = v.trials(ring, docs)
		return nil
	})
}

// trials has each node of the ring call the next.
func (v view) trials(ring []string, docs cluster.Docs) map[string]trial {
	service, _ := v.find("Service", "kubernetes")
	dns, _ := v.find("Service", "kube-dns")
	shared := trial{
		Service: service.Spec.ClusterIP, NameServer: dns.Spec.ClusterIP,
		Name: "kubernetes.default.svc." + cluster.Text(docs.Cluster, "networking", "dnsDomain"),
	}
	trials := map[string]trial{}
	for i, name := range ring {
		own := shared
		pod, _ := v.trialPod(name)
		own.Pod = pod.Status.PodIP
		if next := ring[(i+1)%len(ring)]; next != name {
			peer, _ := v.trialPod(next)
			own.PeerNode, own.Peer = next, peer.Status.PodIP
		}
		trials[name] = own
	}
	return trials
}

// ring gives a lone node a partner: a control plane if it can, since a restore leaves dead workers Ready for a while.
func (v view) ring(names []string) []string {
	others := slices.DeleteFunc(node.NodesOf(v), func(n cluster.Node) bool { return !n.Ready || slices.Contains(names, n.Name) })
	if len(names) != 1 || len(others) == 0 {
		return names
	}
	partner := max(slices.IndexFunc(others, func(n cluster.Node) bool { return n.ControlPlane }), 0)
	return []string{names[0], others[partner].Name}
}

// newTrialPod meets the restricted Pod Security Standard, and ends by itself if nobody removes it.
func (v view) newTrialPod(name string, seconds int) cluster.Doc {
	type doc = cluster.Doc
	dns, _ := v.find("Deployment", "coredns")
	template := dns.Spec.Template.Spec
	return doc{
		"apiVersion": "v1", "kind": "Pod",
		"metadata": doc{
			"namespace": "kube-system", "generateName": trialApp + "-", "labels": doc{"k8s-app": trialApp},
			"annotations": doc{"corefile": ".:8053 {\n  health :" + trialPort + "\n}\n"},
		},
		"spec": doc{
			"nodeName": name, "tolerations": []doc{{"operator": "Exists"}}, "imagePullSecrets": template.ImagePullSecrets,
			"activeDeadlineSeconds": max(seconds, 600), "terminationGracePeriodSeconds": 1, "automountServiceAccountToken": false,
			"volumes": []doc{{"name": "config", "downwardAPI": doc{"items": []doc{
				{"path": "Corefile", "fieldRef": doc{"fieldPath": "metadata.annotations['corefile']"}},
			}}}},
			"containers": []doc{{
				"name": "server", "image": template.Containers[0].Image, "imagePullPolicy": "IfNotPresent",
				"args": []string{"-conf", "/config/Corefile"}, "volumeMounts": []doc{{"name": "config", "mountPath": "/config"}},
				"securityContext": doc{
					"runAsNonRoot": true, "runAsUser": 65532, "allowPrivilegeEscalation": false, "seccompProfile": doc{"type": "RuntimeDefault"},
					// The official program has this as a file capability, and does not start without it.
					"capabilities": doc{"drop": []string{"ALL"}, "add": []string{"NET_BIND_SERVICE"}},
				},
			}},
		},
	}
}
