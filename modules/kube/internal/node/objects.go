package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gplay/modules/kube/internal/cluster"
)

const (
	// DrainedNote marks a node that a run cordoned, as opposed to its user.
	DrainedNote = "gplay/drained"
	// NetworkLabel selects the objects of the pod network that the roles install.
	NetworkLabel = "app.kubernetes.io/part-of=gplay-network"
	recordName   = "gplay"
)

// Object holds the fields that the modules read, of any kind of Kubernetes object.
type Object struct {
	Kind     string
	Items    []Object
	Metadata struct {
		Name                               string
		Labels, Annotations                map[string]string
		ResourceVersion, DeletionTimestamp string
	}
	Data map[string]string
	Spec struct {
		PodCIDR       string
		Unschedulable bool
		Taints        []cluster.Taint
		NodeName      string
		ClusterIP     string
		Containers    []struct{ Image string }
		Template      struct {
			Spec struct {
				Containers       []struct{ Image string }
				ImagePullSecrets []map[string]string
			}
		}
	}
	Status struct {
		Addresses         []struct{ Type, Address string }
		Conditions        []condition
		NodeInfo          struct{ KubeletVersion, BootID string }
		Phase, PodIP      string
		ContainerStatuses []struct {
			RestartCount int
			State        struct{ Waiting struct{ Reason string } }
		}
	}
}

type condition struct{ Type, Status string }

// Ready reports whether a node or a pod is Ready.
func (o Object) Ready() bool { return slices.Contains(o.Status.Conditions, condition{"Ready", "True"}) }

// Get runs a script of kubectl calls, and returns the objects that they print as JSON.
func (h Host) Get(ctx context.Context, script string, args ...string) (objects []Object, err error) {
	var out string
	err = Retry(ctx, 4, func() error {
		out, err = h.Query(ctx, script, args...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return parseObjects(out)
}

func parseObjects(text string) ([]Object, error) {
	var objects []Object
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var o Object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		if o.Kind != "List" {
			o.Items = []Object{o}
		}
		objects = append(objects, o.Items...)
	}
}

// NodesScript asks Get for what NodesOf needs.
const NodesScript = `get nodes; get -n kube-system pods -l tier=control-plane` + "\n"

// NodesOf joins Node objects with their static pods.
func NodesOf(objects []Object) []cluster.Node {
	components := map[string]map[string]string{}
	var nodes []cluster.Node
	for _, o := range objects {
		if o.Kind == "Node" {
			nodes = append(nodes, nodeOf(o))
			components[o.Metadata.Name] = nodes[len(nodes)-1].Components
		}
	}
	for _, o := range objects {
		of := components[o.Spec.NodeName]
		if o.Kind == "Pod" && of != nil && len(o.Spec.Containers) > 0 {
			_, of[o.Metadata.Labels["component"]] = SplitImage(o.Spec.Containers[0].Image)
		}
	}
	return nodes
}

func nodeOf(o Object) cluster.Node {
	n := cluster.Node{
		Name: o.Metadata.Name, PodSubnet: o.Spec.PodCIDR, Ready: o.Ready(), Cordoned: o.Spec.Unschedulable,
		Tainted: slices.Contains(o.Spec.Taints, cluster.Taint{Key: cluster.ControlPlaneLabel, Effect: "NoSchedule"}),
		Kubelet: o.Status.NodeInfo.KubeletVersion, BootID: o.Status.NodeInfo.BootID, Components: map[string]string{},
	}
	_, n.ControlPlane = o.Metadata.Labels[cluster.ControlPlaneLabel]
	_, n.Marked = o.Metadata.Annotations[cluster.MarksNote]
	_, n.Drained = o.Metadata.Annotations[DrainedNote]
	for _, a := range o.Status.Addresses {
		if a.Type == "InternalIP" && n.Address == "" {
			n.Address = a.Address
		}
	}
	return n
}

// Node reads one Node object.
func (h Host) Node(ctx context.Context, name string) (n cluster.Node, found bool, err error) {
	objects, err := h.Get(ctx, `get -- "node/$1"`, name)
	if err != nil || len(objects) == 0 {
		return n, false, err
	}
	return nodeOf(objects[0]), true, nil
}

// Inspect adds the running cluster's nodes and configuration to the hosts' answers.
func (h Host) Inspect(ctx context.Context, s cluster.State) (cluster.State, error) {
	objects, err := h.Get(ctx, NodesScript+
		`get -n kube-system cm/kubeadm-config cm/kubelet-config cm/kube-proxy "cm/$1" ds/kube-proxy deploy/coredns`, recordName)
	if err != nil {
		return s, err
	}
	return withObjects(s, objects)
}

// withObjects adds what the cluster's objects say to the hosts' answers.
func withObjects(s cluster.State, objects []Object) (cluster.State, error) {
	s.Nodes, s.Addons, s.Live, s.Record = NodesOf(objects), map[string]string{}, cluster.Live{}, cluster.Record{}
	for _, o := range objects {
		switch o.Kind + "/" + o.Metadata.Name {
		case "ConfigMap/kubeadm-config":
			s.Live.Cluster = o.Data["ClusterConfiguration"]
		case "ConfigMap/kubelet-config":
			s.Live.Kubelet = o.Data["kubelet"]
		case "ConfigMap/kube-proxy":
			s.Live.Proxy = o.Data["config.conf"]
		case "ConfigMap/" + recordName:
			err := json.Unmarshal([]byte(o.Data["record"]), &s.Record)
			if err != nil || s.Record.Format != cluster.RecordFormat {
				return s, fmt.Errorf("the ConfigMap kube-system/%s is not in format %d: was it written by a newer gplay?", recordName, cluster.RecordFormat)
			}
		case "DaemonSet/kube-proxy", "Deployment/coredns":
			if containers := o.Spec.Template.Spec.Containers; len(containers) > 0 {
				_, s.Addons[o.Metadata.Name] = SplitImage(containers[0].Image)
			}
		}
	}
	s.CheckManaged()
	docs, err := s.Live.Docs()
	if err != nil {
		return s, err
	}
	s.Version = cluster.Text(docs.Cluster, "kubernetesVersion")
	if s.Version == "" {
		return s, errors.New("the ConfigMap kube-system/kubeadm-config gives no version: did kubeadm build this cluster?")
	}
	s.DiscoveryAddress = cluster.Discovery(cluster.Text(docs.Cluster, "controlPlaneEndpoint"), s.Machines[s.FirstControlPlane].APIAddress)
	return s, cluster.CheckLayout(docs.Cluster)
}

// SplitImage returns an image's last path element and its tag.
func SplitImage(image string) (name, tag string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ = strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return name, tag
}

// ImageTags gives each image's tag, by its last path element.
func ImageTags(images []string) map[string]string {
	tags := map[string]string{}
	for _, image := range images {
		name, tag := SplitImage(image)
		tags[name] = tag
	}
	return tags
}
