package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const remoteOptions = `
-v, --verbose  show the URLs
-f, --fetch  with add, fetch at once
--push  with get-url or set-url, the URL to push to
-a, --auto  with set-head, ask the remote`

func (g *git) remotes() (names []string) {
	for _, s := range g.config().Settings {
		if name, ok := strings.CutPrefix(s.Key, "remote."); ok && strings.HasSuffix(name, ".url") {
			names = append(names, strings.TrimSuffix(name, ".url"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// urlOf returns where a remote is. A name that is no remote's is taken as a URL itself.
func (g *git) urlOf(remote string, pushing bool) string {
	return cmp.Or(choose(pushing, g.config().Get("remote."+remote+".pushurl"), ""), g.config().Get("remote."+remote+".url"), remote)
}

func (g *git) usualRemote() string {
	return cmp.Or(g.config().Get("branch."+g.branchName()+".remote"), "origin")
}

// findRepository returns the git directory at a URL, which must be a path, and its working tree.
func (g *git) findRepository(url, from string) (gitDir, top string, ok bool) {
	name := strings.TrimPrefix(url, "file://")
	if host, _, remote := strings.Cut(name, ":"); remote && !strings.Contains(host, "/") {
		g.die("unable to access '%s': the network is not supported, only repositories in the sandbox", url)
	}
	dir := store.Resolve(from, g.disk.ExpandHome(name))
	for _, suffix := range []string{"/.git", "", ".git"} {
		if gitDir, ok := g.disk.GitDirAt(dir + suffix); ok {
			return gitDir, strings.TrimSuffix(choose(strings.HasSuffix(dir+suffix, "/.git"), dir+suffix, ""), "/.git"), true
		}
	}
	return "", "", false
}

// connect opens the repository at a URL. The caller leaves it.
func (g *git) connect(url string) *git {
	gitDir, top, ok := g.findRepository(url, cmp.Or(g.top, g.Dir))
	if !ok {
		g.warn("fatal: '%s' does not appear to be a git repository\n", url)
		g.die("Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists.")
	}
	return g.visit(gitDir, top)
}

// copyFrom copies an object from another repository, with all that it leads to. An object is
// stored after those that it names, so one that is here is known to be complete.
func (g *git) copyFrom(source *git, id objectID) {
	opened := map[objectID]bool{}
	for stack := []objectID{id}; len(stack) > 0; {
		next := stack[len(stack)-1]
		if !opened[next] && !g.repo.Has(next) {
			g.Meter.Alloc(128)
			opened[next] = true
			links, whole := source.linksOf(next)
			if !whole && next != store.EmptyTree() {
				g.die("the other repository's object %s is missing or corrupt", next)
			}
			stack = append(stack, links...)
			continue
		}
		stack = stack[:len(stack)-1]
		if !g.repo.Has(next) {
			mark := g.Meter.Held()
			g.repo.Write(source.repo.Read(next))
			g.Meter.FreeTo(mark)
		}
	}
}

func (g *git) addRemote(name, url, refspec string) {
	g.repo.EditConfig(func(f *store.ConfigFile) {
		f.Set("remote."+name+".url", url)
		if refspec != "" {
			f.Set("remote."+name+".fetch", refspec)
		}
	})
}

func usualRefspec(remote, branch string) string {
	return "+" + headsPrefix + branch + ":" + remotesPrefix + remote + "/" + branch
}

func (g *git) remote() int {
	verb := g.verb("add", "remove", "rm", "rename", "get-url", "set-url", "set-head", "prune", "update", "show")
	name := g.arg(0, "")
	exists := slices.Contains(g.remotes(), name)
	switch {
	case verb == "" && name != "":
		g.die("'git remote %s' is unknown or not supported", name)
	case verb == "" || verb == "show" && name == "":
		for _, name := range g.remotes() {
			g.Out.Line(choose(g.has("verbose"), name+"\t"+g.urlOf(name, false)+" (fetch)\n"+name+"\t"+g.urlOf(name, true)+" (push)", name))
		}
	case verb == "update":
		return g.call("fetch", choose(name == "", "--all", name))
	case verb == "add" && exists || verb == "rename" && slices.Contains(g.remotes(), g.arg(1, "")):
		return g.fail(3, "remote %s already exists.", g.arg(choose(verb == "add", 0, 1), ""))
	case verb == "add":
		if !store.ValidRef(remotesPrefix + name) {
			g.die("'%s' is not a valid remote name", name)
		}
		g.addRemote(name, g.needArgs(2, 2)[1], usualRefspec(name, "*"))
		if g.has("fetch") {
			g.Out.Line("Updating " + name)
			return g.call("fetch", name)
		}
	case !exists:
		return g.fail(2, "No such remote%s '%s'", choose(strings.HasSuffix(verb, "url"), "", ":"), name)
	default:
		g.changeRemote(verb, name)
	}
	return 0
}

func (g *git) changeRemote(verb, name string) {
	switch verb {
	case "get-url":
		g.Out.Line(g.urlOf(name, g.has("push")))
	case "set-url":
		g.repo.EditConfig(func(f *store.ConfigFile) {
			f.Set("remote."+name+choose(g.has("push"), ".pushurl", ".url"), g.needArgs(2, 2)[1])
		})
	case "show":
		g.showRemote(name)
	case "set-head":
		source := g.connect(g.urlOf(name, false))
		defer source.leave()
		g.repo.SetSymbolic(remotesPrefix+name+"/HEAD", remotesPrefix+name+"/"+g.arg(1, source.branchName()), "")
	case "prune":
		source := g.connect(g.urlOf(name, false))
		defer source.leave()
		for i, ref := range g.staleRefs(name, source) {
			g.repo.DeleteRef(ref)
			g.Out.Printf("%s * [pruned] %s\n", choose(i == 0, "Pruning "+name+"\nURL: "+g.urlOf(name, false)+"\n", ""), shortRef(ref))
		}
	case "rename":
		if !store.ValidRef(remotesPrefix + g.needArgs(2, 2)[1]) {
			g.die("'%s' is not a valid remote name", g.arg(1, ""))
		}
		g.renameRemote(name, g.arg(1, ""))
	default:
		g.renameRemote(name, "")
	}
}

// renameRemote renames a remote with its refs, or for "" removes it.
func (g *git) renameRemote(from, to string) {
	oldPrefix, newPrefix := remotesPrefix+from+"/", remotesPrefix+to+"/"
	for _, ref := range g.repo.Refs(oldPrefix) {
		target, renamed := g.repo.Follow(ref.Name).Name, newPrefix+ref.Name[len(oldPrefix):]
		g.repo.DeleteRef(ref.Name)
		if to != "" && target != ref.Name {
			g.repo.SetSymbolic(renamed, strings.Replace(target, oldPrefix, newPrefix, 1), "")
		} else if to != "" {
			g.repo.SetRef(renamed, ref.ID, "remote: renamed "+ref.Name+" to "+renamed)
		}
	}
	g.repo.EditConfig(func(f *store.ConfigFile) {
		for _, s := range f.Settings() {
			switch tracks := strings.HasPrefix(s.Key, "branch.") && strings.HasSuffix(s.Key, ".remote") && s.Value == from; {
			case tracks && to == "":
				f.Unset(s.Key, nil)
				f.Unset(strings.TrimSuffix(s.Key, "remote")+"merge", nil)
			case tracks:
				f.Set(s.Key, to)
			case s.Key == "remote."+from+".fetch":
				f.SetWhere(s.Key, strings.Replace(s.Value, oldPrefix, newPrefix, 1), func(value string) bool { return value == s.Value })
			}
		}
		f.RenameSection("remote."+from, choose(to == "", "", "remote."+to))
	})
}
