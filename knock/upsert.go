package knock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/bundle"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/lint"
	"github.com/vbash-dev/vbash/knock/internal/resource"
	"github.com/vbash-dev/vbash/vfs"
)

// Upsert checks the bundle of one resource, named as for [Account.Load], saves it
// as a draft, and refreshes its files and the catalogue. It commits nothing.
//
// A fault in the bundle is an [*InvalidError], and a change on the server since the
// load is [ErrConflict]; both leave the files and the server as they were. If the
// server already has the bundle's content the status is "unchanged", so it is safe
// to repeat an upsert whose outcome is unknown, even on files from before it.
func (a *Account) Upsert(ctx context.Context, fsys vfs.FS, name string, options Options) (Result, error) {
	ref, err := a.parseName(name)
	if err != nil {
		return Result{}, err
	}
	if ref.Key == "" {
		return Result{}, fmt.Errorf("%q names no one resource: give %s/KEY", name, ref.Kind.Name)
	}
	result, err := a.upsert(a.folder(ctx, fsys), ref, options)
	return result, exported(err)
}

func (a *Account) upsert(account folder, ref resource.Ref, options Options) (result Result, err error) {
	err = a.withCheckout(account, ref, func(c *checkout) error {
		findings := a.view(account, false).lint(c)
		saved, status, err := a.save(c, options.Force)
		if err != nil {
			return c.withFindings(err, findings)
		}
		if result, err = c.replace(saved, status, false); err == nil {
			err = a.updateCatalog(account, ref.Kind, []jsonx.Value{saved})
		}
		if err == nil && findings != nil {
			err = c.readBundle() // the files were written again, so a finding's line may have moved
		}
		if err != nil {
			return fmt.Errorf("it is saved on the server, but refreshing its files failed: %w", err)
		}
		result.Warnings = slices.Concat(result.Warnings, c.warnings(saved), c.warnAbout(findings))
		return nil
	})
	return result, about(ref, err)
}

// withFindings adds warnings to the faults of a bundle, since a misspelt field often explains one that is missing.
func (c *checkout) withFindings(err error, findings []lint.Finding) error {
	if invalid, ok := errors.AsType[*InvalidError](err); ok {
		for _, p := range c.locate(findings) {
			p.Message = "warning: " + p.Message
			invalid.Problems = append(invalid.Problems, p)
		}
	}
	return err
}

// about makes an error name its resource, once.
func about(ref resource.Ref, err error) error {
	if _, named := errors.AsType[*InvalidError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", ref, err)
}

// save returns the resource as the server has it afterwards.
func (a *Account) save(c *checkout, force bool) (_ jsonx.Value, status string, _ error) {
	current, err := a.current(c)
	if err != nil || !current.IsNull() && c.holds(c.ref.Kind.Digest(current)) {
		return current, "unchanged", err
	}
	validated, err := a.check(c, current)
	if conflict := c.conflict(current); conflict != nil && !force {
		if err == nil && sameOnceSaved(c.ref.Kind, validated, current) {
			return current, "unchanged", nil // an earlier try got through
		}
		if _, invalid := errors.AsType[*InvalidError](err); err == nil || invalid {
			err = conflict
		}
	}
	if err != nil {
		return current, "", err
	}
	if err := a.askHost(c.dir.ctx, c.ref, c.bundle.Content, current); err != nil {
		return current, "", err
	}
	saved, err := a.write(c, c.bundle.Content, current)
	status = "updated"
	if current.IsNull() {
		status = "created"
	}
	return saved, status, c.blame(err)
}

// askHost is called just before content is saved over current.
func (a *Account) askHost(ctx context.Context, ref resource.Ref, content, current jsonx.Value) error {
	if a.beforeSave != nil {
		if err := a.beforeSave(ctx, ref.String(), ref.Kind.Digest(content)); err != nil {
			return err
		}
	}
	action, why := effectOfSaving(ref.Kind, content, current)
	if action == "" {
		return nil
	}
	effect := Effect{Action: action, Environment: a.scope.Environment, Description: "save " + ref.String() + ", " + why}
	return a.permit(ctx, effect, func() (string, error) { return diffVersions(ctx, ref, current, content), nil })
}

// effectOfSaving returns the guarded action that saving amounts to, if there is one.
func effectOfSaving(kind *resource.Kind, content, current jsonx.Value) (action, why string) {
	marks := func(v jsonx.Value) jsonx.Value { return jsonx.Pick(v, "archived_at", "deleted_at") }
	switch {
	case resource.IsTakenDown(content) && !jsonx.Equal(marks(content), marks(current)):
		return "delete", "which its archived_at or deleted_at would take down"
	case kind == resource.Broadcast && (current.Get("status").Str() == "scheduled" || !content.Get("scheduled_at").IsNull()):
		return "send", "which is scheduled to be sent"
	case resource.IsTakenDown(current) && !resource.IsTakenDown(content):
		return "activate", "which would bring it back from the archive"
	}
	return "", ""
}

// checkBranch refuses a change that Knock does not keep to a branch.
func checkBranch(scope api.Scope, kind *resource.Kind) error {
	if scope.Branch != "" && !kind.ChangesOnBranches() {
		return fmt.Errorf("%s cannot change on the branch %q, since Knock keeps them in the environment; this has to be done outside any branch", kind.Name, scope.Branch)
	}
	return nil
}

// current checks that there is a sound bundle, and returns the server's resource, or null.
func (a *Account) current(c *checkout) (jsonx.Value, error) {
	if c.bundle == nil {
		main := c.dir.path(cmp.Or(c.ref.Kind.Main, c.ref.Key+".json"))
		return jsonx.Value{}, fmt.Errorf("there is no %s; load the %s first, or write that file to make a new one", main, c.ref.Kind.Singular)
	}
	if c.problems != nil {
		return jsonx.Value{}, c.invalid(c.problems)
	}
	v, err := a.client.Get(c.dir.ctx, a.scope, c.ref, c.format())
	if api.IsMissing(err) {
		return jsonx.Value{}, nil
	}
	return v, err
}

// check checks the templates and then asks the server, which says what it would save.
func (a *Account) check(c *checkout, current jsonx.Value) (jsonx.Value, error) {
	if err := checkBranch(a.scope, c.ref.Kind); err != nil {
		return jsonx.Value{}, err
	}
	if problems := c.bundle.CheckLiquid(current); problems != nil {
		return jsonx.Value{}, c.invalid(problems)
	}
	v, err := a.client.Validate(c.dir.ctx, a.scope, c.ref, c.bundle.Content)
	return v, c.blame(err)
}

// validate makes an upsert's checks, and changes nothing.
func (a *Account) validate(account folder, ref resource.Ref) (result Result, err error) {
	err = a.withCheckout(account, ref, func(c *checkout) error {
		current, err := a.current(c)
		if err != nil {
			return err
		}
		findings := a.view(account, true).lint(c)
		if _, err := a.check(c, current); err != nil {
			return c.withFindings(err, findings)
		}
		result = c.result("valid", c.bundle.Files, jsonx.Filter(c.present, func(name string) bool { return !c.used(name) }))
		result.Warnings = append(result.Warnings, c.warnAbout(findings)...)
		if conflict := c.conflict(current); conflict != nil && !c.holds(ref.Kind.Digest(current)) {
			result.Warnings = append(result.Warnings, conflict.Error())
		}
		return nil
	})
	return result, about(ref, err)
}

// blame turns the findings of the server's validation into places in the files.
func (c *checkout) blame(err error) error {
	reply, ok := errors.AsType[*api.Error](err)
	if !ok || reply.Status != http.StatusUnprocessableEntity || len(reply.Fields) == 0 {
		return err
	}
	return c.invalid(jsonx.Map(reply.Fields, func(f api.FieldError) bundle.Problem {
		return c.bundle.Blame(jsonx.ParsePath(f.Field), f.Message)
	}))
}

// conflict says why saving would undo somebody's work, or is nil.
func (c *checkout) conflict(current jsonx.Value) error {
	var what string
	switch {
	case current.IsNull() && c.record.Content == "", !current.IsNull() && c.record.Content == c.ref.Kind.Digest(current):
		return nil
	case current.IsNull():
		return fmt.Errorf("%w: it was removed from the server after it was loaded; to make it again: knock %s push %s --force",
			ErrConflict, c.ref.Kind.Name, c.ref.Key)
	case c.record.Content == "":
		what = "the server already has one with this key, which was never loaded here"
	case c.changedFormat():
		what = "it was loaded in another format than that of " + c.bundle.Main + ", so a change on the server since then would go unseen"
	default:
		what = "it changed on the server after it was loaded"
	}
	return fmt.Errorf("%w: %s. Nothing was saved. Copy your edits aside, run `knock %s pull %s --force` and make them again; "+
		"or overwrite the server's version with `knock %[3]s push %[4]s --force`", ErrConflict, what, c.ref.Kind.Name, c.ref.Key)
}

// sameOnceSaved compares what the server would save with what it has, apart from
// what it makes up on each save.
func sameOnceSaved(kind *resource.Kind, validated, current jsonx.Value) bool {
	if kind == resource.Translation || current.IsNull() {
		return !current.IsNull() && kind.Digest(validated) == kind.Digest(current)
	}
	ignored := append(kind.Readonly(current), "semver") // validate's reply has no annotations
	essence := func(v jsonx.Value) jsonx.Value {
		return jsonx.Prune(jsonx.Without(kind.Content(v), ignored...), func(parent jsonx.Value, m ordjson.Member) bool {
			isBlock := slices.Contains([]string{"markdown", "html", "image", "divider", "partial", "button_set"}, parent.Get("type").Str())
			return m.Value.IsNull() || m.Key == "id" && isBlock
		})
	}
	return jsonx.Equal(essence(validated), essence(current))
}

func (c *checkout) warnings(saved jsonx.Value) (warnings []string) {
	if saved.Get("valid").Kind() == ordjson.KindFalse {
		warnings = append(warnings, "Knock has it, but marks it as not valid, so it will not run")
	}
	if shown, active := c.bundle.Shown.Get("active"), saved.Get("active"); !shown.IsNull() && !active.IsNull() && !jsonx.Equal(shown, active) {
		warnings = append(warnings, fmt.Sprintf(`"active" is read-only, and is %s; only knock %s activate changes it`, active, c.ref.Kind.Name))
	}
	return warnings
}
