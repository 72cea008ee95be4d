// Package resource is what the client's side and the local account both know about
// Knock's resources: their kinds, which fields can be written, and where their
// templates are.
package resource

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a kind of resource that has a form as files.
type Kind struct {
	Name     string // its folder, and its noun in the knock command
	Singular string // the official CLI's noun
	Route    string
	Envelope string   // the key that wraps it in a request, and its type in a commit
	Main     string   // a bundle's main file
	Schema   string   // the name of the official CLI's JSON schema, if there is one
	Status   []string // read-only fields, besides the key and the server's stamps
}

// The kinds.
var (
	Audience    = &Kind{"audiences", "audience", "audiences", "audience", "audience.json", "audience", nil}
	Partial     = &Kind{"partials", "partial", "partials", "partial", "partial.json", "partial", []string{"valid"}}
	Layout      = &Kind{"layouts", "layout", "email_layouts", "email_layout", "layout.json", "email-layout", nil}
	Workflow    = &Kind{"workflows", "workflow", "workflows", "workflow", "workflow.json", "workflow", []string{"active", "valid"}}
	MessageType = &Kind{"message-types", "message-type", "message_types", "message_type", "message_type.json", "message-type", []string{"valid", "owner", "semver"}}
	Guide       = &Kind{"guides", "guide", "guides", "guide", "guide.json", "guide", []string{"active", "valid"}}
	Translation = &Kind{"translations", "translation", "translations", "translation", "", "", nil}
	Broadcast   = &Kind{"broadcasts", "broadcast", "broadcasts", "broadcast", "broadcast.json", "", []string{"status", "valid", "sent_at"}}
)

// Kinds lists every kind after those that it can refer to.
func Kinds() []*Kind {
	return []*Kind{Audience, Partial, Layout, MessageType, Guide, Workflow, Translation, Broadcast}
}

// Aliases returns the kind's other names.
func (k *Kind) Aliases() []string {
	names := slices.Compact([]string{k.Name, k.Route})[1:]
	return append(names, slices.Compact([]string{k.Singular, k.Envelope})...)
}

// Named returns the kind with this name or alias, or nil.
func Named(name string) *Kind {
	for _, k := range Kinds() {
		if k.Name == name || slices.Contains(k.Aliases(), name) {
			return k
		}
	}
	return nil
}

// HasSteps reports whether the kind is made of a workflow's steps.
func (k *Kind) HasSteps() bool { return k == Workflow || k == Broadcast }

// ChangesOnBranches reports whether a branch can have its own version of one. Knock
// keeps audiences and broadcasts in the environment.
func (k *Kind) ChangesOnBranches() bool { return k != Audience && k != Broadcast }

// Ref names one resource. A translation's key is "locale" or "namespace.locale".
type Ref struct {
	Kind *Kind
	Key  string
}

func (r Ref) String() string { return r.Kind.Name + "/" + r.Key }

// RefOf names a resource that the server sent.
func RefOf(k *Kind, v Value) Ref {
	if k == Translation {
		return TranslationRef(v.Get("locale_code").Str(), v.Get("namespace").Str())
	}
	return Ref{k, v.Get("key").Str()}
}

// TranslationRef names a translation. The namespace may be empty.
func TranslationRef(locale, namespace string) Ref {
	if namespace != "" {
		locale = namespace + "." + locale
	}
	return Ref{Translation, locale}
}

// Locale splits a translation's key.
func (r Ref) Locale() (locale, namespace string) {
	dot := strings.LastIndexByte(r.Key, '.')
	return r.Key[dot+1:], r.Key[:max(dot, 0)]
}

// Identifier is how a commit names the resource.
func (r Ref) Identifier() string {
	if locale, namespace := r.Locale(); r.Kind == Translation && namespace != "" {
		return locale + "/" + namespace
	}
	return r.Key
}

// Dir is the folder of the resource's files, under the account's folder.
func (r Ref) Dir() string {
	if r.Kind == Translation {
		locale, _ := r.Locale()
		return r.Kind.Name + "/" + locale
	}
	return r.String()
}

// Check refuses a key that is not safe as the name of a file.
func (r Ref) Check() error {
	for part := range strings.SplitSeq(r.Key, ".") {
		if !IsPlain(part) {
			return fmt.Errorf("%q is not the key of a %s: a key is made of letters, digits, '-' and '_'", r.Key, r.Kind.Singular)
		}
	}
	return nil
}

// IsPlain reports whether name is 1 to 255 ASCII letters, digits, hyphens and underscores.
func IsPlain(name string) bool {
	return name != "" && len(name) <= 255 && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}
