package facts

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"gplay/internal/value"
	"gplay/modules/internal/kit"
)

// deviceLinks holds the other names of block devices, by kernel name.
type deviceLinks struct {
	IDs     map[string][]string `result:"ids"`
	UUIDs   map[string][]string `result:"uuids"`
	Labels  map[string][]string `result:"labels"`
	Masters map[string][]string `result:"masters"`
	// mapped gives the kernel name of each path in /dev/mapper.
	mapped map[string]string
}

var listedLink = regexp.MustCompile(`(?m) (/dev/.*) -> (.*)$`)

func readLinks(h *report) deviceLinks {
	links := deviceLinks{map[string][]string{}, map[string][]string{}, map[string][]string{}, map[string][]string{}, map[string]string{}}
	byFolder := map[string]map[string][]string{"/dev/disk/by-id": links.IDs, "/dev/disk/by-uuid": links.UUIDs, "/dev/disk/by-label": links.Labels}
	for _, match := range listedLink.FindAllStringSubmatch(h.sections["links"], -1) {
		device := path.Base(match[2])
		if names := byFolder[path.Dir(match[1])]; names != nil {
			names[device] = append(names[device], path.Base(match[1]))
		} else {
			links.mapped[match[1]] = device
		}
	}
	for _, holder := range append(glob(h.found, "/sys/block/*/holders/*"), glob(h.found, "/sys/block/*/*/holders/*")...) {
		device := path.Base(path.Dir(path.Dir(holder)))
		links.Masters[device] = append(links.Masters[device], path.Base(holder))
	}
	return links
}

// volume is what a disk and a partition have in common.
type volume struct {
	Links   map[string][]string `result:"links"`
	Holders []string            `result:"holders"`
	Sectors int                 `result:"sectors"`
	Size    string              `result:"size"`
}

type partition struct {
	volume
	Start      string  `result:"start"`
	SectorSize int     `result:"sectorsize"`
	UUID       *string `result:"uuid"`
}

type disk struct {
	volume
	Virtual    int                  `result:"virtual"`
	Host       string               `result:"host"`
	Vendor     *string              `result:"vendor"`
	Model      *string              `result:"model"`
	SASAddress *string              `result:"sas_address"`
	SASHandle  *string              `result:"sas_device_handle"`
	Serial     string               `result:"serial,omitzero"`
	Removable  *string              `result:"removable"`
	Discard    *string              `result:"support_discard"`
	Rotational *string              `result:"rotational"`
	Scheduler  string               `result:"scheduler_mode"`
	SectorSize string               `result:"sectorsize"`
	Partitions map[string]partition `result:"partitions"`
}

func deviceFacts(h *report, f *factSet, links deviceLinks) {
	disks := map[string]disk{}
	for _, file := range glob(h.values, "/sys/block/*/size") {
		folder := path.Dir(file)
		disks[path.Base(folder)] = readDisk(h, folder, links)
	}
	f.set("devices", disks)
	f.set("device_links", links)
}

func readDisk(h *report, folder string, links deviceLinks) disk {
	read := func(name string) *string { return kit.OrNil(h.values[folder+"/"+name]) }
	_, scheduler, _ := strings.Cut(h.values[folder+"/queue/scheduler"], "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	sectorSize := cmp.Or(number(h.values[folder+"/queue/logical_block_size"]), 512)
	d := disk{
		volume: readVolume(h, folder, links), Virtual: 1, Vendor: read("device/vendor"), Model: read("device/model"),
		SASAddress: read("device/sas_address"), SASHandle: read("device/sas_device_handle"),
		Serial:    cmp.Or(h.values[folder+"/device/serial"], h.values[folder+"/serial"]),
		Removable: read("removable"), Discard: read("queue/discard_granularity"), Rotational: read("queue/rotational"),
		Scheduler: scheduler, SectorSize: strconv.Itoa(sectorSize), Partitions: map[string]partition{},
	}
	d.Sectors = d.Sectors * 512 / sectorSize
	for _, file := range glob(h.values, folder+"/*/start") {
		name := path.Base(path.Dir(file))
		p := partition{volume: readVolume(h, path.Dir(file), links), Start: h.values[file], SectorSize: sectorSize, UUID: kit.OrNil(cmp.Or(links.UUIDs[name]...))}
		p.Sectors = p.Sectors * 512 / sectorSize
		d.Partitions[name] = p
	}
	return d
}

// readVolume counts sectors as sysfs does, in units of 512 bytes.
func readVolume(h *report, folder string, links deviceLinks) volume {
	name, sectors := path.Base(folder), number(h.values[folder+"/size"])
	v := volume{Sectors: sectors, Size: humanSize(float64(sectors) * 512), Links: map[string][]string{
		"ids": links.IDs[name], "uuids": links.UUIDs[name], "labels": links.Labels[name], "masters": links.Masters[name],
	}}
	for _, holder := range links.Masters[name] {
		v.Holders = append(v.Holders, cmp.Or(h.values["/sys/block/"+holder+"/dm/name"], holder))
	}
	return v
}

func humanSize(size float64) string {
	units := []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	return fmt.Sprintf("%.2f %s", size, units[0])
}

var octalEscape = regexp.MustCompile(`\\[0-3][0-7]{2}`)

func unescapeMount(text string) string {
	return octalEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 8, 8)
		return string([]byte{byte(code)})
	})
}

func mountFacts(h *report, f *factSet, links deviceLinks) {
	isBind := map[string]bool{}
	for _, line := range lines(h.files["/proc/self/mountinfo"]) {
		isBind[word(line, 4)] = word(line, 3) != "/"
	}
	sizes, mounts := mountSizes(h), value.NewList()
	for _, line := range lines(h.files["/proc/mounts"]) {
		device, point, options := unescapeMount(word(line, 0)), unescapeMount(word(line, 1)), word(line, 3)
		if strings.IndexAny(device, `/\`) != 0 && !strings.Contains(device, ":/") || word(line, 2) == "none" {
			continue
		}
		if isBind[word(line, 1)] {
			options += ",bind"
		}
		mount := value.MapOf("mount", point, "device", device, "fstype", word(line, 2), "options", options,
			"dump", number(word(line, 4)), "passno", number(word(line, 5)))
		mount.Update(sizes[point])
		uuid := cmp.Or(links.UUIDs[cmp.Or(links.mapped[device], path.Base(device))]...)
		mount.Set("uuid", cmp.Or(uuid, "N/A"))
		mounts.Append(mount)
	}
	f.set("mounts", mounts)
}

func mountSizes(h *report) map[string]*value.Map {
	sizes := map[string]*value.Map{}
	for _, line := range lines(h.sections["sizes"]) {
		words := strings.SplitN(line, " ", 6)
		if len(words) < 6 {
			continue
		}
		block, total, free, inodes, freeInodes := number(words[0]), number(words[1]), number(words[2]), number(words[3]), number(words[4])
		sizes[words[5]] = value.MapOf("size_total", block*total, "size_available", block*free,
			"block_size", block, "block_total", total, "block_available", free, "block_used", total-free,
			"inode_total", inodes, "inode_available", freeInodes, "inode_used", inodes-freeInodes)
	}
	return sizes
}

func lvmFacts(h *report, f *factSet) {
	if len(glob(h.sections, "failed *: [lpv][gv]s")) > 0 {
		return
	}
	if !h.has("vgs") {
		f.set("lvm", "N/A")
		return
	}
	table := func(section string, columns ...string) map[string]map[string]string {
		rows := map[string]map[string]string{}
		for _, line := range lines(h.sections[section]) {
			if cells := strings.Split(strings.TrimSpace(line), ","); len(cells) == len(columns)+1 {
				rows[cells[0]] = map[string]string{}
				for i, column := range columns {
					rows[cells[0]][column] = cells[i+1]
				}
			}
		}
		return rows
	}
	vgs, lvs := table("vgs", "size_g", "free_g", "num_lvs", "num_pvs"), table("lvs", "size_g", "vg")
	f.set("lvm", map[string]map[string]map[string]string{"vgs": vgs, "lvs": lvs, "pvs": table("pvs", "size_g", "free_g", "vg")})
}
