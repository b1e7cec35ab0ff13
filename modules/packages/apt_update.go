package packages

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"gplay/modules"
)

// updateRetries are the options of the modules that run apt-get update.
type updateRetries struct {
	Retries  int `arg:"update_cache_retries" default:"5" doc:"How many times to try fetching the package lists."`
	MaxDelay int `arg:"update_cache_retry_max_delay" default:"12" doc:"The longest pause between tries, in seconds. The first is one, and each doubles."`
}

// listsTimeScript prints the time, and when the lists last changed: in seconds, then exactly.
const listsTimeScript = `date +%s
stat -L -c '%Y %y' /var/lib/apt/periodic/update-success-stamp 2>/dev/null || stat -L -c '%Y %y' /var/lib/apt/lists 2>/dev/null || echo 0`

type listsTime struct {
	seconds, age int
	exact        string
}

func parseListsTime(text string) listsTime {
	first, exact, _ := strings.Cut(text, "\n")
	second, _ := cutNumber(exact)
	now, _ := strconv.Atoi(first)
	seconds, _ := strconv.Atoi(second)
	return listsTime{seconds, now - seconds, exact}
}

func aptIsLocked(s *step) bool {
	return s.code != 0 && (strings.Contains(s.stderr, "E: Could not get lock") || strings.Contains(s.stderr, "locked by another process"))
}

// updateLists runs apt-get update until it succeeds.
func (r updateRetries) updateLists(ctx context.Context, t *modules.Task, lockTimeout int) (listsTime, error) {
	var change batch
	update := change.exec("apt-get", "--quiet", "update")
	update.failure = "Failed to update apt cache"
	after := change.shell(listsTimeScript)
	for try := 1; ; try++ {
		if err := change.runUnlocked(ctx, t, lockTimeout, func() bool { return aptIsLocked(update) }); err != nil {
			return listsTime{}, err
		}
		// A source that cannot be reached is only a warning to apt-get.
		if update.code == 0 && !strings.Contains(update.stderr, "Some index files failed to download") {
			return parseListsTime(after.stdout), nil
		}
		if try >= r.Retries || update.code == 127 || aptIsLocked(update) || strings.Contains(update.stderr, "Could not open lock file") {
			return listsTime{}, update.err()
		}
		seconds := min(math.Exp2(float64(try-1)), float64(r.MaxDelay)) + rand.Float64()
		if err := pause(ctx, time.Duration(seconds*float64(time.Second))); err != nil {
			return listsTime{}, err
		}
	}
}
