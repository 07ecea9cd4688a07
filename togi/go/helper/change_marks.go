package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// changeMark says how far a change concerns one declared name. Each level includes those before it.
type changeMark int

const (
	unmarked changeMark = iota
	// leadsToChange: a value that one gets from it, as a method's result, may have a changed type.
	leadsToChange
	// changedInside: a type with other fields or methods. A signature that names it is the same.
	changedInside
	// changed: anything that names it may mean something else.
	changed
)

// changeMarks holds the marks of every package's objects.
type changeMarks struct{ byObject sync.Map }

func (m *changeMarks) of(object types.Object) changeMark {
	if method, ok := object.(*types.Func); ok {
		object = method.Origin()
	}
	mark, _ := m.byObject.Load(object)
	level, _ := mark.(changeMark)
	return level
}

// usedIn reports whether a package names something that changed, or has a value of a changed type.
func (m *changeMarks) usedIn(info *types.Info) bool {
	used := false
	for _, object := range info.Uses {
		used = used || m.of(object) >= changedInside || hasUnknownType(object)
	}
	seen := map[types.Type]bool{}
	for _, expression := range info.Types {
		namesInType(expression.Type, seen, func(name types.Object) {
			used = used || m.of(name) >= changedInside
		})
	}
	return used
}

// hasUnknownType is true of what a package with cgo takes from C.
func hasUnknownType(object types.Object) bool {
	switch object.(type) {
	case *types.Const, *types.Var, *types.TypeName:
		return object.Type().Underlying() == types.Typ[types.Invalid]
	}
	return false
}

// namesInType visits the declared types that a type is made of, and does not look inside them.
func namesInType(t types.Type, seen map[types.Type]bool, visit func(types.Object)) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		visit(named.Obj())
	}
	for _, part := range partsOfType(t) {
		namesInType(part, seen, visit)
	}
}

func partsOfType(t types.Type) []types.Type {
	switch t := t.(type) {
	case *types.Alias:
		return []types.Type{types.Unalias(t)}
	case *types.Named:
		return collect(t.TypeArgs().Len(), t.TypeArgs().At)
	case *types.TypeParam:
		return []types.Type{t.Constraint()}
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		return collect(t.Len(), func(i int) types.Type { return t.At(i).Type() })
	case *types.Struct:
		return collect(t.NumFields(), func(i int) types.Type { return t.Field(i).Type() })
	case *types.Union:
		return collect(t.Len(), func(i int) types.Type { return t.Term(i).Type() })
	case *types.Interface:
		methods := collect(t.NumMethods(), func(i int) types.Type { return t.Method(i).Type() })
		return append(methods, collect(t.NumEmbeddeds(), t.EmbeddedType)...)
	}
	return nil
}

func collect(count int, at func(int) types.Type) []types.Type {
	parts := make([]types.Type, count)
	for i := range parts {
		parts[i] = at(i)
	}
	return parts
}

// declarationUse says that a declaration depends on an object.
type declarationUse struct {
	user        types.Object
	inSignature bool
}

// declarationGraph passes marks on among one package's declarations.
type declarationGraph struct {
	*checkedPackage
	marks *changeMarks
	edit  *packageEdit
	users map[types.Object][]declarationUse
	// anyType stands for all the package's types, any of which may implement its sealed interfaces.
	anyType          types.Object
	interfaceMethods map[string]bool
	declared         []types.Object
}

// spread marks a package's declarations. It reports whether importers can reach a change through
// them, and whether every importer is affected.
func (m *changeMarks) spread(fset *token.FileSet, pkg *checkedPackage, edit *packageEdit, whole bool) (bool, bool) {
	g := &declarationGraph{
		checkedPackage: pkg, marks: m, edit: edit,
		users:            map[types.Object][]declarationUse{},
		anyType:          types.NewLabel(token.NoPos, pkg.types, ""),
		interfaceMethods: interfaceMethods(pkg.info),
	}
	for _, file := range pkg.files {
		swapped := edit.Swapped[filepath.Base(fset.File(file.Package).Name())]
		for _, decl := range file.Decls {
			g.addDeclaration(decl, swapped)
		}
	}
	for object := range g.users {
		g.passOn(object, m.of(object))
	}
	whole = whole || edit.Whole || slices.ContainsFunc(edit.Declared, func(name string) bool {
		return types.Universe.Lookup(name) != nil // it hides, or has stopped hiding, a built-in name
	})
	g.markEdits(whole)
	exposes := slices.ContainsFunc(edit.Declared, func(name string) bool {
		return token.IsExported(name) && !strings.Contains(name, ".")
	})
	for _, name := range pkg.types.Scope().Names() {
		exposes = exposes || token.IsExported(name) && m.of(pkg.types.Scope().Lookup(name)) != unmarked
	}
	return exposes || whole, whole
}

func (g *declarationGraph) markEdits(whole bool) {
	if whole {
		for _, object := range g.declared {
			g.raise(object, changed)
		}
	}
	scope, defined := g.types.Scope(), map[string]bool{}
	for _, name := range g.edit.DefinedTypes {
		defined[name] = true
		g.raise(g.anyType, changed)
	}
	for _, name := range g.edit.Declared {
		owner, method, isMethod := strings.Cut(name, ".")
		switch object := scope.Lookup(owner); {
		case object == nil:
		case isMethod:
			g.markMethod(g.ownType(object.Type()), method)
		case defined[name]:
			g.raise(object, markWhenPartChanges(object))
		default:
			g.raise(object, changed)
		}
	}
	// The type that such a constant had has lost a value.
	for _, name := range g.edit.InOldConstants {
		if object := scope.Lookup(name); object != nil {
			g.raise(g.ownType(object.Type()), changedInside)
		}
	}
}

func (g *declarationGraph) markMethod(owner types.Object, name string) {
	if owner == nil {
		return
	}
	if method, _, _ := types.LookupFieldOrMethod(owner.Type(), true, g.types, name); method != nil {
		g.raise(method, changed)
	}
	// A method that is gone may have been used, and may have hidden a promoted one.
	if g.isVisible(name) || !declaresMethod(owner, name) {
		g.raise(owner, changedInside)
	}
}

func declaresMethod(owner types.Object, name string) bool {
	named, ok := owner.Type().(*types.Named)
	for i := 0; ok && i < named.NumMethods(); i++ {
		if named.Method(i).Name() == name {
			return true
		}
	}
	return false
}

// isVisible reports whether another package can tell that a type has a method of this name.
func (g *declarationGraph) isVisible(method string) bool {
	return token.IsExported(method) || g.interfaceMethods[method]
}

// ownType is the name of a type that this package declares, or nil.
func (g *declarationGraph) ownType(t types.Type) types.Object {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == g.types {
		return named.Obj()
	}
	return nil
}

func (g *declarationGraph) raise(object types.Object, mark changeMark) {
	// Another package's marks are final, since its other importers are reading them.
	if object != nil && object.Pkg() == g.types && g.marks.of(object) < mark {
		g.marks.byObject.Store(object, mark)
		g.passOn(object, mark)
	}
}

func (g *declarationGraph) passOn(object types.Object, mark changeMark) {
	for _, use := range g.users[object] {
		switch {
		case mark == unmarked:
		case mark == leadsToChange, mark == changedInside && use.inSignature:
			g.raise(use.user, leadsToChange)
		default:
			g.raise(use.user, markWhenPartChanges(use.user))
		}
	}
}

func markWhenPartChanges(object types.Object) changeMark {
	if name, ok := object.(*types.TypeName); ok && !name.IsAlias() {
		return changedInside
	}
	return changed
}

func (g *declarationGraph) addUse(user, used types.Object, inSignature bool) {
	if method, ok := used.(*types.Func); ok {
		used = method.Origin()
	}
	if user != nil && used != nil {
		g.users[used] = append(g.users[used], declarationUse{user, inSignature})
	}
}

func (g *declarationGraph) addDeclaration(decl ast.Decl, swapped []string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		function := g.declare(decl.Name, swapped, decl.Type)
		if isGeneric(decl) && decl.Body != nil {
			g.declare(decl.Name, swapped, decl.Body)
		}
		if method, ok := function.(*types.Func); ok && g.isVisible(method.Name()) {
			if receiver := method.Type().(*types.Signature).Recv(); receiver != nil {
				g.addUse(g.ownType(receiver.Type()), method, false)
			}
		}
	case *ast.GenDecl:
		g.addGroup(decl, swapped)
	}
}

func (g *declarationGraph) addGroup(decl *ast.GenDecl, swapped []string) {
	var values *ast.ValueSpec // a bare constant repeats the last one's
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			name := g.declare(spec.Name, swapped, spec)
			g.addUse(g.anyType, name, false)
			if name != nil && isSealed(name.Type()) {
				g.addUse(name, g.anyType, false)
			}
		case *ast.ValueSpec:
			if values == nil || decl.Tok == token.VAR || len(spec.Values) > 0 {
				values = spec
			}
			for _, name := range spec.Names {
				// A type's constants are part of it, for linters that check a switch for every case.
				if constant, ok := g.declare(name, swapped, values).(*types.Const); ok {
					g.addUse(g.ownType(constant.Type()), constant, false)
				}
			}
		}
	}
}

// declare records what a name's declaration depends on.
func (g *declarationGraph) declare(name *ast.Ident, swapped []string, syntax ast.Node) types.Object {
	object := g.info.Defs[name]
	if object == nil || name.Name == "_" {
		return nil
	}
	g.declared = append(g.declared, object)
	ast.Walk(useFinder{graph: g, user: object, swapped: swapped, seen: map[types.Type]bool{}}, syntax)
	return object
}

type useFinder struct {
	graph       *declarationGraph
	user        types.Object
	swapped     []string
	seen        map[types.Type]bool
	inSignature bool
}

// Visit records the objects that a node names, and the types of its values.
func (f useFinder) Visit(node ast.Node) ast.Visitor {
	g := f.graph
	switch node := node.(type) {
	case *ast.FuncType:
		f.inSignature = true
	case *ast.InterfaceType, *ast.CallExpr: // what these make of a type depends on its inside
		f.inSignature = false
	case *ast.Ident:
		used := g.info.Uses[node]
		g.addUse(f.user, used, f.inSignature)
		if used != nil && used.Pkg() != nil && slices.Contains(f.swapped, importPathOf(used.Pkg())) {
			g.marks.byObject.Store(f.user, markWhenPartChanges(f.user))
		}
	}
	if expression, ok := node.(ast.Expr); ok && g.info.Types[expression].IsValue() {
		namesInType(g.info.Types[expression].Type, f.seen, func(name types.Object) {
			g.addUse(f.user, name, false)
		})
	}
	return f
}

// importPathOf leaves out the suffix of a package's variant for tests.
func importPathOf(pkg *types.Package) string {
	path, _, _ := strings.Cut(pkg.Path(), " ")
	return path
}

// isSealed reports whether only the package's own types can implement this interface.
func isSealed(t types.Type) bool {
	methods, ok := t.Underlying().(*types.Interface)
	for i := 0; ok && i < methods.NumMethods(); i++ {
		if !methods.Method(i).Exported() {
			return true
		}
	}
	return false
}

func interfaceMethods(info *types.Info) map[string]bool {
	names := map[string]bool{}
	for expression := range info.Types {
		if written, ok := expression.(*ast.InterfaceType); ok {
			for _, field := range written.Methods.List {
				for _, name := range field.Names {
					names[name.Name] = true
				}
			}
		}
	}
	return names
}
