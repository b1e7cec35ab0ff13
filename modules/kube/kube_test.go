package kube

import (
	"strings"
	"testing"

	"gplay/internal/value"
	"gplay/modules/kube/internal/cluster"
)

func TestChooseAddress(t *testing.T) {
	const addresses = `2: eth0    inet 10.0.0.5/24 brd 10.0.0.255 scope global eth0\       valid_lft forever
2: eth0    inet 10.0.0.100/32 scope global eth0\       valid_lft forever
3: eth1    inet6 fd00::5/64 scope global \       valid_lft forever
4: tun0    inet 10.8.0.2 peer 10.8.0.1/32 scope global tun0`
	for _, c := range []struct{ wanted, routes, want string }{
		{"", "default via 10.0.0.1 dev eth0\ndefault via fd00::1 dev eth1", "10.0.0.5 10.0.0.0/24"},
		{"", "default via 10.0.0.1 dev eth0 proto dhcp src 10.0.0.100", "10.0.0.100 10.0.0.100/32"},
		{"fd00:0::5", "", "fd00::5 fd00::/64"},
		{"", "default dev tun0", "10.8.0.2 10.8.0.2/32"},
		{"10.9.9.9", "default via 10.0.0.1 dev eth0", "10.9.9.9 "},
		{"", "", " "},
	} {
		if address, link := chooseAddress(c.wanted, c.routes, addresses); address+" "+link != c.want {
			t.Errorf("%+v: got %q and %q", c, address, link)
		}
	}
}

func TestAHalfMadeNodeIsNoMember(t *testing.T) {
	for out, want := range map[string]bool{
		"@@flags\nkubelet\n": true, "@@flags\ncontrol-plane\n": true, "@@flags\nkubelet\n\n@@pending\njoin\n": false, "@@flags\nsystemd\n": false,
	} {
		if m, err := parseProbe(&probeArgs{Host: "CP1"}, sections(out)); err != nil || m.Member != want || m.Name != "cp1" {
			t.Errorf("%q: got %+v, %v", out, m, err)
		}
	}
}

func TestSecretsAreTakenOutOfKubeadmsOutput(t *testing.T) {
	token, key, hash := newToken(), strings.Repeat("5e", 32), "sha256:"+strings.Repeat("ab", 32)
	got := secretPattern.ReplaceAllString("token "+token+" key="+key+" "+hash, "")
	if !tokenForm.MatchString(token) || strings.Contains(got, token) || strings.Contains(got, key) || !strings.Contains(got, hash) {
		t.Errorf("%s: got %q", token, got)
	}
}

func TestSettingsKeepWholeNumbers(t *testing.T) {
	var s settings
	err := s.DecodeArg(value.MapOf("kubelet_config", value.MapOf("maxOpenFiles", 1000000, "factor", 0.9, "list", value.NewList(2))))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := cluster.Marshal(s.KubeletConfig); got != "factor: 0.9\nlist:\n  - 2\nmaxOpenFiles: 1000000\n" {
		t.Errorf("got %q", got)
	}
}

func TestANodesFieldsCannotReachTheRoutesScript(t *testing.T) {
	self := cluster.Node{Name: "a", Address: "10.0.0.1", PodSubnet: "10.244.0.0/24"}
	s := cluster.State{Live: cluster.Live{Cluster: "networking: {podSubnet: 10.244.0.0/16}"}, Nodes: []cluster.Node{
		self, {Name: "b", Address: "10.0.0.2", PodSubnet: "10.244.1.0/24"},
		{Name: "c", Address: "'; reboot; '", PodSubnet: "10.244.2.0/24"}, {Name: "d", Address: "fe80::1%';reboot'", PodSubnet: "10.244.3.0/24"},
	}}
	files, err := routeFiles(s, self, 1500)
	if err != nil || !strings.Contains(files[0].content, "wanted='10.244.1.0/24 10.0.0.2\n") || strings.Contains(files[0].content, "reboot") {
		t.Errorf("got %v, %v", files, err)
	}
}
