package budget

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestPauseStopsTheClockUntilTheLastResume(t *testing.T) {
	ctx, b := Start(t.Context(), Limits{Timeout: 200 * time.Millisecond})
	defer b.End()
	first, second := b.Pause(), b.Pause()
	first()
	time.Sleep(250 * time.Millisecond)
	if ctx.Err() != nil {
		t.Fatal("the time limit ran out during a pause")
	}
	second()
	<-ctx.Done()
	if limit, ok := errors.AsType[*LimitError](context.Cause(ctx)); !ok || limit.Limit != Timeout {
		t.Errorf("the run ended with %v", context.Cause(ctx))
	}
}
