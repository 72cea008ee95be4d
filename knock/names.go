package knock

import (
	"fmt"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// parseName reads "KIND", which gives no key, or "KIND/KEY". The path of a bundle, or
// of a file in it, names that bundle, since that is what a model has at hand.
func (a *Account) parseName(name string) (resource.Ref, error) {
	kindName, key, _ := strings.Cut(strings.TrimPrefix(path.Clean(name), strings.TrimSuffix(a.dir, "/")+"/"), "/")
	kind := resource.Named(kindName)
	if kind == nil {
		kinds := jsonx.Map(resource.Kinds(), func(k *resource.Kind) string { return k.Name })
		return resource.Ref{}, fmt.Errorf("%q is not KIND/KEY, as in workflows/welcome; the kinds are %s", name, strings.Join(kinds, ", "))
	}
	if key == "" {
		return resource.Ref{Kind: kind}, nil
	}
	key, inside, _ := strings.Cut(key, "/")
	ref := resource.Ref{Kind: kind, Key: key}
	if kind == resource.Translation && inside != "" {
		ref = resource.TranslationRef(key, inside) // as a commit names it
		if fileKey, ok := translationKey(inside); ok {
			ref.Key = fileKey
		}
	}
	return ref, ref.Check()
}

// parseKey reads an operand that names one resource of a known kind.
func (a *Account) parseKey(kind *resource.Kind, operand string) (resource.Ref, error) {
	name := operand
	if first, _, nested := strings.Cut(path.Clean(operand), "/"); !nested || first != "" && resource.Named(first) == nil {
		name = kind.Name + "/" + operand
	}
	ref, err := a.parseName(name)
	if err != nil || ref.Kind != kind || ref.Key == "" {
		return ref, fmt.Errorf("%q is not the key of a %s", operand, kind.Singular)
	}
	return ref, nil
}

func translationKey(file string) (string, bool) {
	extension := path.Ext(file)
	return strings.TrimSuffix(file, extension), extension == ".json" || extension == ".po"
}
