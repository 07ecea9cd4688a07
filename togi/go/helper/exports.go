package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func init() { answers("keeps-api", keepsAPI) }

// declarationPair is the source of one declaration at two commits.
type declarationPair struct{ Old, New string }

// keepsAPI says whether the new declaration offers its callers all that the old one did.
func keepsAPI(pair declarationPair) bool {
	offered := offeredAPI(pair.New)
	return !slices.ContainsFunc(offeredAPI(pair.Old), func(part string) bool {
		return !slices.Contains(offered, part)
	})
}

// offeredAPI lists a function's signature, or a keyword and a type's exported members.
func offeredAPI(source string) []string {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+source, parser.SkipObjectResolution)
	if err != nil || len(file.Decls) != 1 {
		return nil // the compiler reports it
	}
	switch declaration := file.Decls[0].(type) {
	case *ast.FuncDecl:
		return []string{typeWithoutNames(declaration.Type)}
	case *ast.GenDecl:
		if declaration.Tok == token.TYPE {
			return append(exportedMembers(declaration), "type")
		}
		return []string{declaration.Tok.String()}
	}
	return nil
}

func exportedMembers(declaration ast.Node) (members []string) {
	ast.Inspect(declaration, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StructType:
			members = append(members, exportedFields(node.Fields)...)
		case *ast.InterfaceType:
			members = append(members, exportedFields(node.Methods)...)
		}
		return true
	})
	return members
}

func exportedFields(list *ast.FieldList) (fields []string) {
	for _, field := range list.List {
		described := typeWithoutNames(field.Type)
		if field.Tag != nil {
			described += field.Tag.Value
		}
		if len(field.Names) == 0 && token.IsExported(described) {
			fields = append(fields, described)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				fields = append(fields, name.Name+" "+described)
			}
		}
	}
	return fields
}

// typeWithoutNames spells a type without the names of parameters, which no caller depends on.
func typeWithoutNames(expression ast.Expr) string {
	function, ok := expression.(*ast.FuncType)
	if !ok {
		return types.ExprString(expression)
	}
	return "func" + listedTypes(function.Params) + listedTypes(function.Results)
}

func listedTypes(list *ast.FieldList) string {
	var listed []string
	for at := 0; list != nil && at < len(list.List); at++ {
		field := list.List[at]
		listed = append(listed, slices.Repeat([]string{typeWithoutNames(field.Type)}, max(len(field.Names), 1))...)
	}
	return "(" + strings.Join(listed, ", ") + ")"
}
