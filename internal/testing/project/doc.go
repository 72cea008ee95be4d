// Package project holds the tests that are about the repository as a whole: the
// direction of imports, and generated documents.
package project
