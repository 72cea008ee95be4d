package knock

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// Effect is an act that a later edit cannot take back. None is ever retried.
type Effect struct {
	Action      string // "commit", "promote", "activate", "send" or "delete"
	Environment string // where it takes effect
	Description string // such as "commit workflows/welcome"
}

// permit asks the host whether an effect may happen. Every guarded act comes through here.
func (a *Account) permit(ctx context.Context, effect Effect, d details) error {
	if a.allow == nil {
		return fmt.Errorf("refused to %s: the host does not allow the action %q; leave it to a person", effect.Description, effect.Action)
	}
	if err := a.allow(context.WithValue(ctx, detailsKey{}, d), effect); err != nil {
		return fmt.Errorf("refused to %s: %w", effect.Description, err)
	}
	return nil
}

// effect is the one way to a request that is an Effect. Its method is PUT unless it says otherwise.
func (c *call) effect(effect Effect, r api.Request, d details) (jsonx.Value, error) {
	effect.Environment = cmp.Or(effect.Environment, r.Scope.Environment)
	if err := c.permit(c.ctx, effect, d); err != nil {
		return jsonx.Value{}, err
	}
	r.Method, r.Once = cmp.Or(r.Method, http.MethodPut), true
	return c.client.Do(c.ctx, r)
}
