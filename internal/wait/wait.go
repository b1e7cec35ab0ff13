// Package wait waits in a way that a context can end.
package wait

import (
	"context"
	"time"
)

// For waits that long, or returns why ctx ended first.
func For(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
