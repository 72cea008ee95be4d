// Package suggest finds the name that a mistyped one was meant to be.
package suggest

import "strings"

// Nearest returns the first of the names closest to typed, or "" if none is close.
// It ignores case, and the difference between a hyphen and an underscore.
func Nearest(typed string, names []string) string {
	typed = fold(typed)
	best, least := "", min(len(typed)/3, 3)+1
	for _, name := range names {
		folded := fold(name)
		switch {
		case len(typed) >= 3 && strings.HasPrefix(folded, typed) && least > 1:
			best, least = name, 1
		case max(len(folded)-len(typed), len(typed)-len(folded)) < least:
			if d := distance(typed, folded); d < least {
				best, least = name, d
			}
		}
	}
	return best
}

func fold(s string) string { return strings.ReplaceAll(strings.ToLower(s), "-", "_") }

// distance counts the insertions, deletions, changes and swaps between a and b.
func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
