//go:build e2e && linux

package e2e

import (
	"runtime"
	"slices"
	"testing"
	"time"
)

// turns has two places for each processor, since a test mostly waits.
var turns = make(chan struct{}, 2*runtime.NumCPU())

// long lists the tests that start first, so that none is left to run alone at the end.
// Those with three control planes are spread out.
var long = []string{
	"TestKilledRuns", "TestReplace", "TestOperate", "TestBuildAndGrow", "TestLoseTheFounder", "TestExpiredCertificates", "TestChangeSettings",
	"TestUpgrade", "TestUpgradeOneNode", "TestRestore", "TestBuiltByLastRelease", "TestRotateKey", "TestThreeControlPlanes", "TestAdopt",
}

// awaitTurn orders the tests, which -parallel alone would start as they come.
func awaitTurn(t *testing.T) {
	place := slices.Index(long, t.Name())
	if place < 0 {
		place = len(long)
	}
	takeTurns(t, place, 1)
}

// awaitMachine waits until all other tests have ended. Their faults so show sooner.
func awaitMachine(t *testing.T) { takeTurns(t, len(long)+10, cap(turns)) }

func takeTurns(t *testing.T, place, count int) {
	t.Parallel()
	time.Sleep(time.Duration(place) * 100 * time.Millisecond)
	for range count {
		turns <- struct{}{}
	}
	start := time.Now()
	t.Cleanup(func() {
		t.Logf("%4.0f s  since its turn came", time.Since(start).Seconds())
		for range count {
			<-turns
		}
	})
}
