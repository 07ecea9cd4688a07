package main

import (
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"path/filepath"
	"strconv"
	"strings"
)

func init() { answers("fold", foldConstant) }

// constantFiles holds, by package name, the standard files whose constants can be folded.
var constantFiles = map[string][]string{
	"http": {"net/http/method.go", "net/http/status.go"},
	"math": {"math/const.go"},
}

var constantPackages = map[string]*types.Package{}

// foldConstant gives the value of a constant expression as a literal, or "" if it has none.
func foldConstant(expression string) string {
	var scope *types.Package
	if name, member, _ := strings.Cut(expression, "."); constantFiles[name] != nil {
		scope, expression = constantPackage(name), member
	}
	result, err := types.Eval(token.NewFileSet(), scope, token.NoPos, expression)
	if err != nil || result.Value == nil {
		return ""
	}
	if kind := result.Value.Kind(); kind == constant.Bool || kind == constant.String {
		return result.Value.ExactString()
	}
	return numberLiteral(result.Value)
}

func numberLiteral(value constant.Value) string {
	if value.Kind() == constant.Complex {
		return ""
	}
	if value.Kind() == constant.Int {
		return value.ExactString()
	}
	number, _ := constant.Float64Val(value)
	if math.IsInf(number, 0) {
		return ""
	}
	return strconv.FormatFloat(number, 'e', -1, 64)
}

// constantPackage checks only the files with the constants, which spares compiling the package.
func constantPackage(name string) *types.Package {
	if constantPackages[name] == nil {
		set := token.NewFileSet()
		var files []*ast.File
		for _, path := range constantFiles[name] {
			file, err := parser.ParseFile(set, filepath.Join(build.Default.GOROOT, "src", path), nil, 0)
			if err == nil {
				files = append(files, file)
			}
		}
		config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
		constantPackages[name], _ = config.Check(name, set, files, nil)
	}
	return constantPackages[name]
}
