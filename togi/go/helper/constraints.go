package main

import (
	"fmt"
	"go/build"
	"io"
	"slices"
	"strings"
	"unicode"
)

func init() {
	answers("platform-suffix", platformSuffix)
	answers("visibility", buildVisibility)
}

// newestRelease is fixed, so that every machine gives one answer and go1.99 means never.
const newestRelease = 40

// constrainedFile is a file's name and the comments above its package clause.
type constrainedFile struct{ Name, Preamble string }

func (file constrainedFile) matches(context build.Context) bool {
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(file.Preamble + "package p\n")), nil
	}
	matches, err := context.MatchFile("", file.Name)
	return matches && err == nil
}

func nameMatches(name string, tags ...string) bool {
	return constrainedFile{Name: name}.matches(build.Context{GOOS: "-", GOARCH: "-", BuildTags: tags})
}

// platformSuffix gives the end of a file's name that ties it to a platform, such as "linux_arm64".
func platformSuffix(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")
	for count := range min(len(words), 3) {
		if suffix := words[len(words)-count:]; nameMatches(name, suffix...) {
			return strings.Join(suffix, "_")
		}
	}
	return ""
}

// buildVisibility says whether a file is built on linux/amd64, only on other platforms, or never.
func buildVisibility(file constrainedFile) string {
	context := build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true}
	for minor := 1; minor <= newestRelease; minor++ {
		context.ReleaseTags = append(context.ReleaseTags, fmt.Sprint("go1.", minor))
	}
	if file.matches(context) {
		return "BUILT"
	}
	systems, processors := platformsToTry(file)
	for _, context.GOOS = range systems {
		for _, context.GOARCH = range processors {
			for _, context.CgoEnabled = range []bool{true, false} {
				if file.matches(context) {
					return "OTHER_PLATFORM"
				}
			}
		}
	}
	return "NEVER"
}

// platformsToTry gives the platforms that a file names, and a few that stand for all the others.
// go/build does not export its lists, but it shows by a file's name whether a word is in them.
func platformsToTry(file constrainedFile) (systems, processors []string) {
	words := strings.FieldsFunc(file.Name+" "+file.Preamble, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	words = append(words, "linux", "hurd", "windows", "nacl", "amd64", "sparc")
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		if !nameMatches("x_"+word+"_amd64.go", "amd64") {
			systems = append(systems, word)
		} else if !nameMatches("x_" + word + ".go") {
			processors = append(processors, word)
		}
	}
	return systems, processors
}
