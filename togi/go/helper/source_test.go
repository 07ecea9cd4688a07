package main

import "testing"

func TestFoldConstant(t *testing.T) {
	for expression, want := range map[string]string{
		"0x1p-2": "2.5e-01", "1_000 * 0o10": "8000", "1 << 70 > 1": "true", `"a" < "b"`: "true",
		"http.StatusTeapot": "418", "http.MethodGet": `"GET"`, "math.MaxUint8": "255",
		"http.Get": "", "x + 1": "", `1 == "1"`: "", "2i": "", "1e999": "", "1 << 9999": "", "(": "",
	} {
		if got := foldConstant(expression); got != want {
			t.Errorf("foldConstant(%s) = %q, want %q", expression, got, want)
		}
	}
}

func TestPlatformSuffix(t *testing.T) {
	for name, want := range map[string]string{
		"linux.go": "", "a_b.go": "", "a_linux_test.go": "linux", "a_b_arm64.go": "arm64",
		"a_zos_s390x.pb.go": "zos_s390x", "linux_arm64.go": "arm64", "_a_linux.go": "",
	} {
		if got := platformSuffix(name); got != want {
			t.Errorf("platformSuffix(%s) = %q, want %q", name, got, want)
		}
	}
}

func TestBuildVisibility(t *testing.T) {
	for file, want := range map[constrainedFile]string{
		{"a_linux.go", "//go:build unix && go1.30\n"}:   "BUILT",
		{"a.go", "// +build darwin linux,cgo\n\n"}:      "BUILT",
		{"a_windows.go", ""}:                            "OTHER_PLATFORM",
		{"a.go", "//go:build !cgo\n"}:                   "OTHER_PLATFORM",
		{"a.go", "//go:build unix && !linux && !arm\n"}: "OTHER_PLATFORM",
		{"a.go", "//go:build plan9 && riscv64\n"}:       "OTHER_PLATFORM",
		{"a_windows.go", "//go:build linux\n"}:          "NEVER",
		{"a.go", "//go:build integration\n"}:            "NEVER",
		{"a.go", "//go:build go1.99\n"}:                 "NEVER",
		{"a.go", "//go:build linux &&\n"}:               "NEVER",
	} {
		if got := buildVisibility(file); got != want {
			t.Errorf("buildVisibility(%q) = %s, want %s", file, got, want)
		}
	}
}

func TestKeepsAPI(t *testing.T) {
	for pair, want := range map[declarationPair]bool{
		{"func F(a, b int) (n int) {}", "func F(x int, y int) int { return 1 }"}: true,
		{"type T struct{ A, b int }", "type T struct{ C bool; A int }"}:          true,
		{"type I interface{ M(a int) }", "type I interface{ M(b int) }"}:         true,
		{"func F(a []int) {}", "func F(a ...int) {}"}:                            false,
		{"type T struct{ a, B int }", "type T struct{ a int }"}:                  false,
		{"type T struct{ Base }", "type T struct{}"}:                             false,
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int }"}:        false,
		{"const C = 1", "var C = 1"}:                                             false,
	} {
		if got := keepsAPI(pair); got != want {
			t.Errorf("keepsAPI(%q) = %t, want %t", pair, got, want)
		}
	}
}
