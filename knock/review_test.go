package knock

import (
	"context"
	"strings"
	"testing"
)

func TestTheHostSeesWhatChangesAndWhatWould(t *testing.T) {
	t.Parallel()
	shown := map[string]string{}
	var changes []Change
	d := newDesk(t, Config{
		AfterSave: func(_ context.Context, change Change) { changes = append(changes, change) },
		Allow: func(ctx context.Context, effect Effect) (err error) {
			shown[effect.Action], err = Details(ctx)
			return err
		},
	})
	d.sh(`cd /account; knock pull workflows partials; echo '<p>P.S. {{ data.total }}</p>' >>` + template + `; echo Other >>partials/sign-off/content.html
		knock push workflows/order-confirmation partials/sign-off; knock workflows run order-confirmation --recipients user_01
		knock commits create --resource-type workflow; knock commits promote --to production`)
	for action, want := range map[string]string{"commit": "\n+<p>P.S.", "promote": "\n+<p>P.S.", "send": "\n<p>P.S."} {
		if !strings.Contains(shown[action], want) || strings.Contains(shown[action], "Other") {
			t.Errorf("%s showed %q", action, shown[action])
		}
	}
	if len(changes) != 2 {
		t.Fatalf("the changes were %+v", changes)
	}
	for _, change := range changes {
		isEmail := change.Resource == "workflows/order-confirmation"
		if isEmail != (len(change.Emails) == 1) || isEmail && !strings.Contains(change.Emails[0].HTML, "P.S. [total]") {
			t.Errorf("%s has the emails %q", change.Resource, change.Emails)
		}
	}
}
