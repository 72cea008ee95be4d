package knock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/bundle"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// changeTrees are the subcommands that compare the files, the drafts and the last commits.
func (a *Account) changeTrees() []commands.Tree {
	uncommitted := func(help string) []commands.Flag {
		return []commands.Flag{{Name: "uncommitted", Type: commands.BoolFlag, Help: help}}
	}
	return []commands.Tree{
		a.leaf(commands.Tree{Name: "status", Args: "[KIND[/KEY]]...", Summary: "List what differs between the files, the drafts and the last commits.",
			Details: "Its states: edited (files changed since the pull), unsaved (files of a resource that the server lacks), " +
				"changed on the server (since the pull), uncommitted (the draft is not the last commit)."}, (*call).status),
		a.leaf(commands.Tree{Name: "diff", Args: "[KIND[/KEY]]...", Summary: "Show the files against the drafts, as a unified diff.",
			Flags: uncommitted("show the drafts against the last commits instead")}, (*call).diff),
		a.leaf(commands.Tree{Name: "revert", Args: "KIND/KEY...", Summary: "Discard the edits to a resource's files, and load its draft.",
			Flags: uncommitted("also put the draft back to the last commit, whoever saved it")}, (*call).revert),
	}
}

// versions is one resource in each place that it can be.
type versions struct {
	*checkout
	draft, committed jsonx.Value // null where there is none
}

func (v versions) isUncommitted() bool {
	kind := v.ref.Kind
	return kind != resource.Broadcast && !v.draft.IsNull() && (v.committed.IsNull() || kind.Digest(v.draft) != kind.Digest(v.committed))
}

// named returns what the operands name, or with none every kind.
func (c *call) named() (refs []resource.Ref, _ error) {
	if len(c.in.Args) == 0 {
		return jsonx.Map(resource.Kinds(), func(k *resource.Kind) resource.Ref { return resource.Ref{Kind: k} }), nil
	}
	for _, operand := range c.in.Args {
		ref, err := c.parseName(operand)
		if err != nil {
			return nil, c.in.Errorf("%w", err)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// eachVersions visits each resource that the operands name, past any failure.
func (c *call) eachVersions(visit func(versions) error) error {
	account, err := c.files()
	if err != nil {
		return err
	}
	named, err := c.named()
	errs := []error{err}
	for _, ref := range named {
		if ref.Key != "" {
			errs = append(errs, about(ref, c.visitVersions(account, ref, nil, nil, visit)))
		} else if err := c.visitKind(account, ref.Kind, visit); len(c.in.Args) > 0 || !isNotInPlan(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (c *call) visitKind(account folder, kind *resource.Kind, visit func(versions) error) error {
	drafts, err := c.client.List(c.ctx, c.scope, kind)
	committed := drafts
	if err == nil && kind != resource.Broadcast {
		committed, err = c.client.ListCommitted(c.ctx, c.scope, kind)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", kind.Name, err)
	}
	refs, err := checkedOut(account, kind)
	refs = append(refs, jsonx.Map(drafts, func(v jsonx.Value) resource.Ref { return resource.RefOf(kind, v) })...)
	slices.SortFunc(refs, func(a, b resource.Ref) int { return strings.Compare(a.Key, b.Key) })
	errs := []error{err}
	for _, ref := range slices.Compact(refs) {
		errs = append(errs, about(ref, c.visitVersions(account, ref, drafts, committed, visit)))
	}
	return errors.Join(errs...)
}

// visitVersions takes the server's versions from the lists, or fetches them where those will not do.
func (c *call) visitVersions(account folder, ref resource.Ref, drafts, committed []jsonx.Value, visit func(versions) error) error {
	return c.withCheckout(account, ref, func(files *checkout) (err error) {
		v := versions{files, find(drafts, ref), find(committed, ref)}
		if drafts != nil && files.format() != "po" {
			return visit(v)
		}
		v.draft, err = c.client.Get(c.ctx, c.scope, ref, files.format())
		if err == nil {
			v.committed, err = c.client.GetCommitted(c.ctx, c.scope, ref, files.format())
		}
		if err != nil && (!api.IsMissing(err) || v.draft.IsNull() && files.bundle == nil) {
			return err
		}
		return visit(v)
	})
}

func (c *call) status() error {
	var rows []jsonx.Value
	err := c.eachVersions(func(v versions) error {
		var states []string
		changed := v.changedFiles()
		switch {
		case v.bundle != nil && v.draft.IsNull():
			states = append(states, "unsaved")
		case len(changed) > 0 && !v.holds(v.record.Content) && !v.holds(v.ref.Kind.Digest(v.draft)):
			states = append(states, "edited")
		default:
			changed = nil
		}
		if v.bundle != nil && !v.changedFormat() && v.conflict(v.draft) != nil && !v.holds(v.ref.Kind.Digest(v.draft)) {
			states = append(states, "changed on the server")
		}
		if v.isUncommitted() {
			states = append(states, "uncommitted")
		}
		if states != nil {
			rows = append(rows, jsonx.Obj("resource", v.ref.String(), "states", states, "files", changed))
		}
		return nil
	})
	if rows == nil && err != nil {
		return err
	}
	return errors.Join(err, c.print(ordjson.ArrayOf(rows...)))
}

// changedFiles lists the files that are edited, new or gone since the last load or upsert.
func (c *checkout) changedFiles() []string {
	changed := c.edited()
	for name := range c.record.Files {
		if c.bundle != nil && !slices.Contains(c.present, name) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

func (c *call) diff() error {
	return c.eachVersions(func(v versions) error {
		switch {
		case c.in.Has("uncommitted") && v.isUncommitted():
			return c.printDiff(v.ref, "commit", "draft", v.filesOf(v.committed), v.filesOf(v.draft))
		case c.in.Has("uncommitted") || v.bundle == nil || v.holds(v.ref.Kind.Digest(v.draft)):
			return nil
		}
		return c.printDiff(v.ref, "draft", "files", v.filesOf(v.draft), v.bundle.Files)
	})
}

// filesOf lays a version out under the names that the sandbox's files have.
func (c *checkout) filesOf(version jsonx.Value) bundle.Files {
	if version.IsNull() {
		return nil
	}
	return bundle.Write(c.ref.Kind, version, c.bundle, nil)
}

func (c *call) printDiff(ref resource.Ref, oldSide, newSide string, before, after bundle.Files) error {
	_, err := io.WriteString(c.p.Stdout, diffFiles(c.ctx, ref, oldSide, newSide, before, after))
	return err
}

func diffFiles(ctx context.Context, ref resource.Ref, oldSide, newSide string, before, after bundle.Files) string {
	meter := budget.NewMeter(ctx)
	defer meter.Release()
	var diff strings.Builder
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		side := func(label string, files bundle.Files) (string, []byte) {
			data, exists := files[name]
			if !exists {
				return "/dev/null", nil
			}
			// A main file's spacing is not saved, so it is no difference.
			if v, fault := jsonx.Parse(data); fault == nil && (name == ref.Kind.Main || ref.Kind == resource.Translation) {
				data = jsonx.Pretty(v)
			}
			return path.Join(label, ref.Dir(), name), data
		}
		oldLabel, oldData := side(oldSide, before)
		newLabel, newData := side(newSide, after)
		diff.Write(linediff.Unified(meter, oldLabel, newLabel, oldData, newData))
	}
	return diff.String()
}

func (c *call) revert() error {
	named, err := c.named()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(named, func(ref resource.Ref) bool { return ref.Key == "" }) {
		return c.in.Errorf("name each resource as KIND/KEY")
	}
	results := []Result{}
	err = c.eachVersions(func(v versions) (err error) {
		if v.draft.IsNull() {
			return fmt.Errorf("it was never saved, so there is nothing to go back to; to discard it, remove %s", v.dir.path(v.bundle.Main))
		}
		if c.in.Has("uncommitted") {
			if v.draft, err = c.restoreCommit(v); err != nil {
				return err
			}
		}
		result, err := v.replace(v.draft, "reverted", true)
		if err != nil {
			return err
		}
		results = append(results, result)
		return c.updateCatalog(v.account, v.ref.Kind, []jsonx.Value{v.draft})
	})
	return c.report(results, err)
}

// restoreCommit saves the last commit as the draft, and returns that.
func (c *call) restoreCommit(v versions) (jsonx.Value, error) {
	if v.ref.Kind == resource.Broadcast || v.committed.IsNull() {
		return jsonx.Value{}, errors.New("it has no commit to go back to")
	}
	if !v.isUncommitted() {
		return v.draft, nil
	}
	content := v.ref.Kind.Content(v.committed)
	if err := checkBranch(c.scope, v.ref.Kind); err != nil {
		return jsonx.Value{}, err
	}
	if err := c.askHost(c.ctx, v.ref, content, v.draft); err != nil {
		return jsonx.Value{}, err
	}
	return c.write(v.checkout, content, v.draft)
}
