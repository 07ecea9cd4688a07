package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

func init() { answers("edits", comparePackages) }

// packageVersions holds the files of a package that differ, by name, on each side of a change.
type packageVersions struct{ Old, New map[string][]byte }

// packageEdit is what a change did to a package outside the bodies of its functions.
type packageEdit struct {
	// Whole is set when anything about the package may have changed.
	Whole bool `json:",omitempty"`
	// FilesDiffer is set when Go may build another set of files.
	FilesDiffer bool `json:",omitempty"`
	// Declared lists what was added, removed or rewritten: "T" or, for a method, "T.m".
	Declared []string `json:",omitempty"`
	// DefinedTypes lists those of Declared that were types of their own before, and not aliases.
	DefinedTypes []string `json:",omitempty"`
	// InOldConstants lists the identifiers in the constants that were removed or rewritten.
	InOldConstants []string `json:",omitempty"`
	// Swapped lists by file the imports that came while another went, and may have taken its name.
	Swapped map[string][]string `json:",omitempty"`
	// Imported lists the paths that a file imports now and did not before.
	Imported []string `json:",omitempty"`
}

// declaredText is one name's declaration, reduced to what another package can depend on.
type declaredText struct {
	name, text string
}

// fileText is the part of a file that another package can depend on.
type fileText struct {
	pkg, header  string
	imports      map[string]string // the path, by the import as it is written
	declared     map[declaredText]ast.Node
	aboutPackage []string // its doc comment, its C code, and directives outside declarations
}

var directive = regexp.MustCompile(`^(//|/\*)([\w-]+:|line |export |\s*\+build)`)

func comparePackages(packages []packageVersions) []*packageEdit {
	edits := make([]*packageEdit, len(packages))
	for i, versions := range packages {
		edits[i] = comparePackage(readFiles(versions.Old), readFiles(versions.New))
	}
	return edits
}

func comparePackage(before, after map[string]fileText) *packageEdit {
	edit := &packageEdit{Swapped: map[string][]string{}}
	edit.Whole = !slices.Equal(aboutPackage(before), aboutPackage(after)) ||
		len(before) > 0 && len(after) > 0 && !maps.Equal(packageNames(before), packageNames(after))
	edit.FilesDiffer = !maps.EqualFunc(before, after, func(a, b fileText) bool { return a.header == b.header })
	for name, file := range before {
		for text, node := range file.declared {
			if after[name].declared[text] == nil {
				edit.addFormer(text.name, node)
			}
		}
	}
	for name, file := range after {
		for text := range file.declared {
			if before[name].declared[text] == nil {
				edit.Declared = append(edit.Declared, text.name)
			}
		}
		edit.compareImports(name, before[name], file)
	}
	return edit
}

func (edit *packageEdit) addFormer(name string, node ast.Node) {
	edit.Declared = append(edit.Declared, name)
	switch node := node.(type) {
	case *ast.TypeSpec:
		if !node.Assign.IsValid() {
			edit.DefinedTypes = append(edit.DefinedTypes, name)
		}
	case constantValues:
		edit.InOldConstants = append(edit.InOldConstants, identifiers(node.ValueSpec)...)
	}
}

func (edit *packageEdit) compareImports(name string, before, after fileText) {
	lost := false
	for written := range before.imports {
		lost = lost || after.imports[written] == ""
	}
	for written, path := range after.imports {
		if before.imports[written] == "" || before.header != after.header {
			edit.Imported = append(edit.Imported, path)
			if lost {
				edit.Swapped[name] = append(edit.Swapped[name], path)
			}
		}
	}
}

func aboutPackage(files map[string]fileText) (texts []string) {
	for _, file := range files {
		texts = append(texts, file.aboutPackage...)
	}
	slices.Sort(texts)
	return texts
}

func packageNames(files map[string]fileText) map[string]bool {
	names := map[string]bool{}
	for _, file := range files {
		names[file.pkg] = true
	}
	return names
}

func readFiles(sources map[string][]byte) map[string]fileText {
	files := map[string]fileText{}
	for name, source := range sources {
		// The parser drops carriage returns from comments, which would shift their ends.
		source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			// The source is part of the text, so that two broken versions differ too.
			files[name] = fileText{aboutPackage: []string{string(source)}}
			continue
		}
		reader := fileReader{source: source, base: fset.File(file.Package).Base()}
		files[name] = reader.read(file)
	}
	return files
}

type fileReader struct {
	fileText
	source []byte
	base   int
}

// constantValues is the spec that gives a constant its type and value, which may be an earlier one.
type constantValues struct{ *ast.ValueSpec }

func (r *fileReader) read(file *ast.File) fileText {
	r.pkg, r.imports, r.declared = file.Name.Name, map[string]string{}, map[declaredText]ast.Node{}
	r.readLooseComments(file)
	if file.Doc != nil {
		r.aboutPackage = append(r.aboutPackage, r.header+r.tokens(file.Doc.Pos(), file.Doc.End()))
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			end := decl.Type.End()
			if isGeneric(decl) { // its body is compiled in each package that uses it
				end = decl.End()
			}
			r.declare(functionName(decl), r.tokens(withDoc(decl, decl.Doc), end), decl)
		case *ast.GenDecl:
			r.readGroup(decl)
		}
	}
	return r.fileText
}

// readLooseComments finds the directives that belong to no declaration.
func (r *fileReader) readLooseComments(file *ast.File) {
	next := 0
	for _, group := range file.Comments {
		for next < len(file.Decls) && file.Decls[next].End() <= group.Pos() {
			next++
		}
		if next < len(file.Decls) && declarationStart(file.Decls[next]) <= group.Pos() {
			continue
		}
		for _, comment := range group.List {
			switch {
			case !directive.MatchString(comment.Text):
			case comment.Pos() < file.Package:
				r.header += comment.Text + "\n"
			default:
				r.aboutPackage = append(r.aboutPackage, r.header+comment.Text)
			}
		}
	}
}

func (r *fileReader) readGroup(decl *ast.GenDecl) {
	start := withDoc(decl, decl.Doc)
	var shared, values string // the group's doc comment, and what a bare constant repeats
	var repeated constantValues
	if decl.Lparen.IsValid() {
		shared, start = r.tokens(start, decl.Lparen), decl.Lparen+1
	}
	for index, spec := range decl.Specs {
		end := withLineComment(spec)
		text := shared + r.tokens(start, end)
		start = end
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			r.readImport(spec, text)
		case *ast.TypeSpec:
			r.declare(spec.Name.Name, text, spec)
		case *ast.ValueSpec:
			var node ast.Node = spec
			if decl.Tok == token.CONST {
				if len(spec.Values) > 0 || repeated.ValueSpec == nil {
					repeated, values = constantValues{spec}, r.tokens(spec.Pos(), spec.End())
				}
				node, text = repeated, text+values+iotaOf(repeated.ValueSpec, index)
			}
			for _, name := range spec.Names {
				r.declare(name.Name, text, node)
			}
		}
	}
}

func (r *fileReader) readImport(spec *ast.ImportSpec, text string) {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	r.imports[fmt.Sprint(spec.Name, path)] = path
	if path == "C" {
		r.aboutPackage = append(r.aboutPackage, r.header+text)
	}
}

func (r *fileReader) declare(name, text string, node ast.Node) {
	if name != "_" && name != "init" {
		r.declared[declaredText{name, r.pkg + r.header + text}] = node
	}
}

// tokens is a digest of the code and comments in a range, whatever their layout.
func (r *fileReader) tokens(start, end token.Pos) string {
	source := r.source[int(start)-r.base : int(end)-r.base]
	var scan scanner.Scanner
	scan.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	sum := sha256.New()
	for {
		_, kind, literal := scan.Scan()
		switch kind {
		case token.EOF:
			return string(sum.Sum(nil))
		case token.SEMICOLON:
			literal = ""
		}
		sum.Write([]byte(kind.String() + literal + "\x00"))
	}
}

func iotaOf(spec *ast.ValueSpec, index int) string {
	if slices.Contains(identifiers(spec), "iota") {
		return strconv.Itoa(index)
	}
	return ""
}

func identifiers(node ast.Node) (names []string) {
	ast.Inspect(node, func(node ast.Node) bool {
		if ident, ok := node.(*ast.Ident); ok {
			names = append(names, ident.Name)
		}
		return true
	})
	return names
}

func withDoc(node ast.Node, doc *ast.CommentGroup) token.Pos {
	if doc != nil {
		return doc.Pos()
	}
	return node.Pos()
}

func declarationStart(decl ast.Decl) token.Pos {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return withDoc(decl, decl.Doc)
	case *ast.GenDecl:
		return withDoc(decl, decl.Doc)
	}
	return decl.Pos()
}

func withLineComment(spec ast.Spec) token.Pos {
	var comment *ast.CommentGroup
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		comment = spec.Comment
	case *ast.ValueSpec:
		comment = spec.Comment
	}
	if comment != nil {
		return comment.End()
	}
	return spec.End()
}

// functionName is "F" for a function and "T.M" for a method.
func functionName(decl *ast.FuncDecl) string {
	if receiver := receiverNames(decl); len(receiver) > 0 {
		return receiver[0] + "." + decl.Name.Name
	}
	return decl.Name.Name
}

// receiverNames are those of a method's type and of that type's parameters.
func receiverNames(decl *ast.FuncDecl) []string {
	if decl.Recv.NumFields() == 0 {
		return nil
	}
	return identifiers(decl.Recv.List[0].Type)
}

func isGeneric(decl *ast.FuncDecl) bool {
	return decl.Type.TypeParams != nil || len(receiverNames(decl)) > 1
}
