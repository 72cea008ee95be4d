package knock

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// kindTree is the subcommand of a kind that has a form as files.
func (a *Account) kindTree(kind *resource.Kind) commands.Tree {
	committed := boolFilter("hide-uncommitted-changes", "hide_uncommitted_changes", "show the committed version, not the draft")
	columns, layout := "key name updated_at", kind.Name+"/KEY/"+kind.Main+", and the files that its \"field@\" keys name"
	switch kind {
	case resource.Workflow, resource.Guide:
		columns = "key name active valid updated_at"
	case resource.Broadcast:
		columns = "key name status updated_at"
	case resource.Translation:
		columns, layout = "locale_code namespace updated_at", "translations/LOCALE/KEY.json or .po, where KEY is LOCALE or NAMESPACE.LOCALE"
	}
	list := a.list(listing{
		summary: "List them whole, under .entries.", details: "For a short list use --format table, or read " + kind.Name + ".json.",
		columns: columns, sizeParam: "limit", filters: []filter{committed},
		request: func(c *call) (api.Request, error) {
			return api.Request{Path: api.Path(kind.Route), Scope: c.asked().For(kind)}, nil
		},
	})
	get := a.leaf(commands.Tree{Name: "get", Args: "KEY", Summary: "Print the server's version of one.", Flags: []commands.Flag{committed.Flag}},
		func(c *call) error { return c.get(kind, committed) })
	return commands.Tree{
		Name: kind.Name, Aliases: kind.Aliases(),
		Summary:     "List, get, pull, validate and push " + strings.ReplaceAll(kind.Name, "-", " ") + ".",
		Details:     "The files are " + a.dir + "/" + layout + ".",
		Subcommands: slices.Concat([]commands.Tree{list, get}, a.fileTrees("[KEY]...", kind), a.previewTrees(kind), a.kindExtras(kind), []commands.Tree{a.archiveTree(kind)}),
	}
}

func (c *call) get(kind *resource.Kind, committed filter) error {
	ref, err := c.parseKey(kind, c.in.Args[0])
	if err != nil {
		return err
	}
	r := api.ResourceRequest(c.asked(), ref)
	if c.in.Has(committed.Name) {
		r.Query.Set(committed.param, "true")
	}
	v, err := c.client.Do(c.ctx, r)
	if err != nil {
		return about(ref, err)
	}
	return c.print(api.Unwrap(kind, v))
}

// folderTrees are the subcommands about the whole folder.
func (a *Account) folderTrees() []commands.Tree {
	catalog := a.leaf(commands.Tree{Name: "catalog", Summary: "Write the catalogue's files again."}, func(c *call) error {
		account, err := c.files()
		if err != nil {
			return err
		}
		return a.writeCatalog(account)
	})
	return slices.Concat(a.fileTrees("[KIND/KEY]...", nil), a.changeTrees(), []commands.Tree{catalog})
}

// fileTrees makes pull, validate and push for one kind, or with nil for any.
func (a *Account) fileTrees(args string, kind *resource.Kind) []commands.Tree {
	flag := func(name, help string) commands.Flag {
		return commands.Flag{Name: name, Type: commands.BoolFlag, Help: help}
	}
	pull := commands.Tree{Name: "pull", Args: args, Summary: "Load resources as files.",
		Flags: []commands.Flag{flag("all", "all that the server has"), flag("force", "discard unsaved edits")}}
	validate := commands.Tree{Name: "validate", Args: args, Summary: "Check the files, and save nothing.",
		Flags: []commands.Flag{flag("all", "all that have files")}}
	push := commands.Tree{Name: "push", Args: args, Summary: "Check the files, and save them as drafts.", Flags: []commands.Flag{
		flag("all", "all that have files"), flag("force", "overwrite what changed on the server since the pull"),
		flag("commit", "commit each afterwards, if the host allows it"), commitMessageFlag(),
	}}
	return []commands.Tree{
		a.leaf(pull, func(c *call) error { return c.pull(kind) }),
		a.leaf(validate, func(c *call) error { return c.eachBundle(kind, c.validate) }),
		a.leaf(push, func(c *call) error { return c.push(kind) }),
	}
}

// files returns the account's folder, which mirrors the host's scope and no other.
func (c *call) files() (folder, error) {
	if c.asked() != c.scope {
		return folder{}, c.in.Errorf("the files belong to the environment and branch that the host chose; list and get can read the others")
	}
	return c.folder(c.ctx, c.p.FS), nil
}

// operands returns what the command line names. A ref with no key is a whole kind.
func (c *call) operands(kind *resource.Kind) (refs []resource.Ref, _ error) {
	if c.in.Has("all") == (len(c.in.Args) > 0) {
		return nil, c.in.Errorf("name some resources, or else give --all")
	}
	for _, k := range resource.Kinds() {
		if c.in.Has("all") && (kind == nil || kind == k) {
			refs = append(refs, resource.Ref{Kind: k})
		}
	}
	parse := c.parseName
	if kind != nil {
		parse = func(operand string) (resource.Ref, error) { return c.parseKey(kind, operand) }
	}
	for _, operand := range c.in.Args {
		ref, err := parse(operand)
		if err != nil {
			return nil, c.in.Errorf("%w", err)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func (c *call) pull(kind *resource.Kind) error {
	account, err := c.files()
	if err != nil {
		return err
	}
	refs, err := c.operands(kind)
	if err != nil {
		return err
	}
	return c.report(c.load(account, refs, Options{Force: c.in.Has("force")}))
}

func (c *call) push(kind *resource.Kind) error {
	commit := c.in.Has("commit")
	if c.in.Has("commit-message") && !commit {
		return c.in.Errorf("--commit-message needs --commit")
	}
	return c.eachBundle(kind, func(account folder, ref resource.Ref) (Result, error) {
		if commit && ref.Kind == resource.Broadcast {
			return Result{}, fmt.Errorf("%s: a broadcast has no commits", ref)
		}
		result, err := c.upsert(account, ref, Options{Force: c.in.Has("force")})
		if err != nil || !commit {
			return result, err
		}
		if _, err := c.commit(ref.String(), selection(ref.Kind.Envelope, ref.Identifier())); err != nil {
			return result, fmt.Errorf("%s is saved as a draft, but: %w", ref, err)
		}
		result.Status = "committed"
		return result, nil
	})
}

// eachBundle runs f on each bundle that the command line names, past any failure.
func (c *call) eachBundle(kind *resource.Kind, f func(folder, resource.Ref) (Result, error)) error {
	account, err := c.files()
	if err != nil {
		return err
	}
	named, err := c.operands(kind)
	if err != nil {
		return err
	}
	results := []Result{}
	var errs []error
	for _, ref := range named {
		refs := []resource.Ref{ref}
		if ref.Key == "" {
			refs, err = checkedOut(account, ref.Kind)
			errs = append(errs, err)
		}
		for _, ref := range refs {
			if c.ctx.Err() != nil {
				return context.Cause(c.ctx)
			}
			result, err := f(account, ref)
			errs = append(errs, err)
			if result.Resource != "" {
				results = append(results, result)
			}
		}
	}
	warnings := 0
	for _, result := range results {
		warnings += len(result.Warnings)
	}
	return errors.Join(c.report(results, errors.Join(errs...)), c.mentionWarnings(warnings))
}

// mentionWarnings keeps warnings from going unseen when a script picks one field of the output.
func (c *call) mentionWarnings(count int) (err error) {
	if count > 0 {
		_, err = fmt.Fprintf(c.p.Stderr, "knock: likely mistakes: %d; see \"warnings\" in the output\n", count)
	}
	return err
}
