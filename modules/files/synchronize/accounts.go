package synchronize

import (
	"context"
	_ "embed"
	"strconv"
	"strings"

	"gplay/internal/xslices"
	"gplay/modules"
	"gplay/modules/files/internal/tree"
	"gplay/modules/internal/kit"
)

// accounts is what the receiver knows of the sender's owners. As with rsync, a
// name counts where the receiver has it, and the number where not.
type accounts struct {
	isRoot bool
	// known holds "u" or "g" with each name that the receiver has, and "m" with
	// the name of each group that its user is in.
	known map[string]bool
}

//go:embed accounts.sh
var accountsScript string

func lookUpAccounts(ctx context.Context, receiver modules.Host, list *tree.Listing) (accounts, error) {
	var names []string
	for _, e := range list.Entries {
		names = append(names, "u"+e.Owner, "g"+e.Group)
	}
	names = kit.Filter(xslices.Unique(names), func(name string) bool { return name != "u" && name != "g" })
	out, err := kit.Ask(ctx, receiver, accountsScript, names...)
	lines := strings.Split(string(out), "\n")
	found := accounts{isRoot: lines[0] == "0", known: map[string]bool{}}
	for _, line := range lines[1:] {
		found.known[line] = true
	}
	return found, err
}

func (a accounts) owner(file modules.File) string {
	return kit.Pick(a.known["u"+file.Owner], file.Owner, strconv.Itoa(file.UID))
}

func (a accounts) group(file modules.File) string {
	if a.known["m"+file.Group] || (a.isRoot && a.known["g"+file.Group]) {
		return file.Group
	}
	return kit.Pick(a.isRoot, strconv.Itoa(file.GID), "")
}
