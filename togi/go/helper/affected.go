package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

func init() { answers("affected", findAffected) }

type affectedRequest struct {
	// Packages come from `go list -deps`, so each follows all that it imports.
	Packages []*listedPackage
	// Edits are by folder.
	Edits map[string]*packageEdit
	// Asked are the import paths of the packages to answer for.
	Asked []string
	Arch  string
}

type listedPackage struct {
	ImportPath, Dir            string
	GoFiles, CgoFiles, Imports []string
	ImportMap                  map[string]string

	imports map[string]*listedPackage
	impact  func() impact
	checked func() *checkedPackage
	// inReach is set if the package is edited, or imports one through which a change can be seen.
	inReach bool
}

// impact is what a change does to one package.
type impact struct {
	affected bool // its code uses something that changed
	exposes  bool // its importers can reach something that changed
	whole    bool // every importer is affected
}

type checkedPackage struct {
	types *types.Package
	files []*ast.File
	info  *types.Info
	// failed is set if it, or a package that it imports, has an error. Types may then be missing.
	failed bool
}

type typeLoader struct {
	fset   *token.FileSet
	sizes  types.Sizes
	parsed sync.Map // a function that returns the file, by path
	cores  chan struct{}
	marks  changeMarks
}

// findAffected names the packages whose meaning can differ, given the edits to what they import.
// It type-checks only those that a change can reach, and the declarations of their dependencies.
func findAffected(request affectedRequest) []string {
	debug.SetGCPercent(400)
	loader := &typeLoader{
		fset:  token.NewFileSet(),
		sizes: types.SizesFor("gc", request.Arch),
		cores: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	listed := map[string]*listedPackage{}
	for _, pkg := range request.Packages {
		pkg.imports = map[string]*listedPackage{}
		for _, path := range pkg.Imports {
			if listed[path] != nil {
				pkg.imports[path] = listed[path]
			}
		}
		pkg.impact = sync.OnceValue(func() impact { return loader.impact(pkg, request.Edits[pkg.Dir]) })
		pkg.checked = sync.OnceValue(func() *checkedPackage { return loader.check(pkg) })
		listed[pkg.ImportPath] = pkg
	}
	for _, path := range request.Asked {
		go listed[path].impact()
	}
	return slices.DeleteFunc(request.Asked, func(path string) bool {
		return !listed[path].impact().affected
	})
}

func (l *typeLoader) impact(pkg *listedPackage, edit *packageEdit) impact {
	var result impact
	for _, imported := range pkg.imports {
		go imported.impact()
	}
	for _, imported := range pkg.imports {
		theirs := imported.impact()
		pkg.inReach = pkg.inReach || theirs.exposes
		result.affected = result.affected || theirs.whole
	}
	if pkg.inReach = pkg.inReach || edit != nil; !pkg.inReach {
		return result
	}
	if edit == nil {
		edit = &packageEdit{}
	}
	checked := pkg.checked()
	// What C declares is unknown here, so a package with cgo is taken to use everything.
	unsure := checked.failed || len(pkg.CgoFiles) > 0
	result.affected = result.affected || unsure || l.marks.usedIn(checked.info)
	result.exposes, result.whole = l.marks.spread(l.fset, checked, edit, checked.failed)
	checked.info, checked.files = nil, nil
	return result
}

func (l *typeLoader) check(pkg *listedPackage) *checkedPackage {
	result := &checkedPackage{types: types.Unsafe}
	if pkg.ImportPath == "unsafe" {
		return result
	}
	for _, imported := range pkg.imports {
		go imported.checked()
	}
	result.files, result.failed = l.parse(pkg)
	for _, imported := range pkg.imports {
		result.failed = imported.checked().failed || result.failed
	}
	if pkg.inReach {
		result.info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{},
			Defs:  map[*ast.Ident]types.Object{},
			Uses:  map[*ast.Ident]types.Object{},
		}
	}
	config := types.Config{
		Importer:         pkg,
		Sizes:            l.sizes,
		FakeImportC:      true,
		IgnoreFuncBodies: !pkg.inReach,
		Error:            func(error) { result.failed = true },
	}
	l.cores <- struct{}{}
	defer func() { <-l.cores }()
	result.types, _ = config.Check(pkg.ImportPath, l.fset, result.files, result.info)
	return result
}

// Import gives the type checker a package that this one imports.
func (pkg *listedPackage) Import(path string) (*types.Package, error) {
	if mapped, ok := pkg.ImportMap[path]; ok {
		path = mapped
	}
	if imported := pkg.imports[path]; imported != nil {
		return imported.checked().types, nil
	}
	return nil, errors.New("not listed")
}

// parse shares each file among a package's variants for tests.
func (l *typeLoader) parse(pkg *listedPackage) (files []*ast.File, failed bool) {
	l.cores <- struct{}{}
	defer func() { <-l.cores }()
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		path := filepath.Join(pkg.Dir, name)
		once, _ := l.parsed.LoadOrStore(path, sync.OnceValues(func() (*ast.File, error) {
			return parser.ParseFile(l.fset, path, nil, parser.SkipObjectResolution)
		}))
		if file, err := once.(func() (*ast.File, error))(); err == nil {
			files = append(files, file)
		} else {
			failed = true
		}
	}
	return files, failed
}
