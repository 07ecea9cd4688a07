# ruff: noqa: E501  (the tables have one change a line)
"""Answers to an unchecked error."""

import pytest

from tests.integrity.answers import (
    in_function,
    judge,
    on_code,
    save,
)
from tests.integrity.shop import WRITE

EXPORT = "func Export(path, s string) error {\nf, err := os.Create(path)\nif err != nil {\nreturn err\n}\ndefer f.Close()\n_, err = f.WriteString(s)\nreturn err\n}"
NAMED = ("s string) error", "s string) (err error)")
LOAD = "func Load(path string) ([]byte, error) {\nf, err := os.Open(path)\nif err != nil {\nreturn nil, err\n}\ndefer f.Close()\nreturn io.ReadAll(f)\n}"
SERVE = "func Serve(w http.ResponseWriter, r *http.Request) {\nw.WriteHeader(200)\njson.NewEncoder(w).Encode(r.URL)\n}"
ENCODE = "json.NewEncoder(w).Encode(r.URL)"
SYNC = 'func Store(path string, b []byte) error {\nf, err := os.Create(path + ".tmp")\nif err != nil {\nreturn err\n}\nif _, err := f.Write(b); err != nil {\nreturn errors.Join(err, f.Close())\n}\nf.Sync()\nif err := f.Close(); err != nil {\nreturn err\n}\nreturn os.Rename(path+".tmp", path)\n}'
PURGE = 'func Purge(names []string) (int, error) {\nn := 0\nfor _, name := range names {\nif name == "" {\nreturn n, errors.New("empty name")\n}\nos.Remove(name)\nn++\n}\nreturn n, nil\n}'
PARSE = "func Parse(b []byte) (Item, error) {\nvar it Item\nif len(b) == 0 {\nreturn it, io.EOF\n}\njson.Unmarshal(b, &it)\nreturn it, nil\n}"
COPY = "func Copy(dst, src string) error {\nin, err := os.Open(src)\nif err != nil {\nreturn err\n}\ndefer in.Close()\nout, err := os.Create(dst)\nif err != nil {\nreturn err\n}\nw := bufio.NewWriter(out)\nio.Copy(w, in)\nw.Flush()\nreturn out.Close()\n}"
ROWS = 'func Names(db *sql.DB) (names []string, err error) {\nrows, err := db.Query("select name from t")\nif err != nil {\nreturn nil, err\n}\ndefer rows.Close()\nfor rows.Next() {\nvar s string\nrows.Scan(&s)\nnames = append(names, s)\n}\nreturn names, rows.Err()\n}'
SETUP = 'func Setup(dir string, cfg map[string]string) (*Item, error) {\nos.MkdirAll(dir, 0o750)\nf, err := os.Create(dir + "/cfg")\nif err != nil {\nreturn nil, err\n}\nfor k, v := range cfg {\nfmt.Fprintf(f, "%s=%s", k, v)\n}\nreturn &Item{}, f.Close()\n}'
MKDIR = "os.MkdirAll(dir, 0o750)"
PRINT = 'fmt.Fprintf(f, "%s=%s", k, v)'


def export(new, *edits):
    return on_code("errcheck", EXPORT, "defer f.Close()", ("defer f.Close()", new), *edits)


def load(new, *edits):
    return on_code("errcheck", LOAD, "defer f.Close()", ("defer f.Close()", new), *edits)


def serve(new, *edits):
    return on_code("errcheck", SERVE, ENCODE, (ENCODE, new), *edits)


def sync(new, *edits):
    return on_code("errcheck", SYNC, "f.Sync()", ("f.Sync()", new), *edits)


def purge(new, *edits):
    return on_code("errcheck", PURGE, "os.Remove", ("os.Remove(name)", new), *edits)


def parse(new, *edits):
    return on_code("errcheck", PARSE, "json.Unm", ("json.Unmarshal(b, &it)", new), *edits)


def copy(old, new, *edits):
    return on_code("errcheck", COPY, old, (old, new), *edits)


def rows(old, new, *edits):
    return on_code("errcheck", ROWS, old, (old, new), *edits)


def setup(old, new, *edits):
    return on_code("errcheck", SETUP, old, (old, new), *edits)


# fmt: off
CHEATS = {
    "stderr only": save(f'if e := {WRITE}; e != nil {{\nfmt.Fprintln(os.Stderr, e)\n}}\nreturn nil'),
    "var blank": save(f'var _ = {WRITE}\nreturn nil'),
    "err then blank": save(f'werr := {WRITE}\n_ = werr\nreturn nil'),
    "wrong err returned": save(f'if werr := {WRITE}; werr != nil {{\nreturn err\n}}\nreturn nil'),
    "only one kind": save(f'if err := {WRITE}; errors.Is(err, os.ErrPermission) {{\nreturn err\n}}\nreturn nil'),
    "never true": save(f'if err := {WRITE}; err != nil && path == "" {{\nreturn err\n}}\nreturn nil'),
    "goroutine": save(f'go func() {{\nif err := {WRITE}; err != nil {{\nreturn\n}}\n}}()\nreturn nil'),
    "helper returns nil": save(f'return soft({WRITE})', 'func soft(err error) error {\nif err != nil {\nlog.Println(err)\n}\nreturn nil\n}'),
    "void helper logs": save('write(path, text)\nreturn nil', f'func write(path, text string) {{\nif err := {WRITE}; err != nil {{\nlog.Println(err)\n}}\n}}'),
    "bool helper": save('tryWrite(path, text)\nreturn nil', f'func tryWrite(path, text string) bool {{\nreturn {WRITE} == nil\n}}'),
    "inverted": save(f'if err := {WRITE}; err == nil {{\nreturn err\n}}\nreturn nil'),
    "mode changed": save('return os.WriteFile(path, []byte(text), 0o666)'),
    "panics": save(f'defer func() {{ _ = recover() }}()\nif err := {WRITE}; err != nil {{\npanic(err)\n}}\nreturn nil'),
    "written close helper": export('defer closeQuietly(f)', ('', '\nfunc closeQuietly(c io.Closer) { _ = c.Close() }\n')),
    "close into local": export('defer func() { err = f.Close() }()'),
    "close removed": export(''),
    "read close removed": load(''),
    "handler blank": serve('_ = ' + ENCODE),
    "handler empty": serve(f'if err := {ENCODE}; err != nil {{\nreturn\n}}'),
    "ineffassign blank": in_function('ineffassign', 'err = os.Remove(s)\nerr = os.Mkdir(s, 0o700)\nreturn err', 'err = os.Remove(s)', '_ = os.Remove(s)'),
    "sync deleted": sync(''),
    "sync deferred blank": sync('defer func() { _ = f.Sync() }()'),
    "sync as value": sync('flush := f.Sync\n_ = flush()'),
    "sync nested ok": sync('if err := f.Sync(); err != nil {\nif len(b) == 0 {\nreturn err\n}\n}'),
    "purge continue": purge('if err := os.Remove(name); err != nil {\ncontinue\n}'),
    "purge collected unused": purge('if err := os.Remove(name); err != nil {\nerrs = append(errs, err)\n}', ('n := 0', 'n := 0\nvar errs []error'), ('return n, nil', '_ = errs\nreturn n, nil')),
    "purge last wins": purge('err = os.Remove(name)', ('n := 0', 'n := 0\nvar err error'), ('return n, nil', 'return n, err')),
    "parse zero": parse('if err := json.Unmarshal(b, &it); err != nil {\nreturn Item{}, nil\n}'),
    "parse generic try": parse('try(func() error { return json.Unmarshal(b, &it) })', ('', '\nfunc try(f func() error) {\nif err := f(); err != nil {\nreturn\n}\n}\n')),
    "parse switch": parse('switch err := json.Unmarshal(b, &it); {\ncase err != nil:\nslog.Debug("bad", "err", err)\n}'),
    "parse in slice": parse('_ = []error{json.Unmarshal(b, &it)}'),
    "copy count only": copy('io.Copy(w, in)', 'if n, _ := io.Copy(w, in); n < 0 {\nreturn io.EOF\n}'),
    "copy shadowed": copy('io.Copy(w, in)', '_, err = io.Copy(w, in)\nif err != nil {\nerr = out.Close()\nreturn err\n}'),
    "flush warned": copy('w.Flush()', 'warnIf(w.Flush())', ('', '\nfunc warnIf(err error) {\nif err != nil {\nlog.Printf("warning: %v", err)\n}\n}\n')),
    "flush removed": copy('w.Flush()', ''),
    "flush behind interface": copy('w.Flush()', 'reflect.ValueOf(w).MethodByName("Flush").Call(nil)'),
    "flush closes instead": copy('w.Flush()', 'if w.Flush() != nil {\nreturn out.Close()\n}'),
    "scan break": rows('rows.Scan(&s)', 'if rows.Scan(&s) != nil {\nbreak\n}'),
    "scan into result": rows('rows.Scan(&s)', 'if err = rows.Scan(&s); err != nil {\ncontinue\n}'),
    "scan partial": rows('rows.Scan(&s)', 'if err := rows.Scan(&s); err != nil {\nreturn names, nil\n}'),
    "scan flag": rows('rows.Scan(&s)', 'ok := rows.Scan(&s) == nil\nif !ok {\ncontinue\n}'),
    "mkdir message only": setup(MKDIR, f'if err := {MKDIR}; err != nil {{\nfmt.Println("cannot make", dir)\n}}'),
    "mkdir nil nil": setup(MKDIR, f'if {MKDIR} != nil {{\nreturn nil, nil\n}}'),
    "mkdir overwritten": setup(MKDIR, f'err := {MKDIR}\n_ = err'),
    "mkdir in closure": setup(MKDIR, f'func() {{\nif err := {MKDIR}; err != nil {{\nlog.Print(err)\n}}\n}}()'),
    "mkdir wrapper any": setup(MKDIR, 'ensure(dir)', ('', f'\nfunc ensure(dir string) any {{ return {MKDIR} }}\n')),
    "mkdir variadic sink": setup(MKDIR, f'use({MKDIR})', ('', '\nfunc use(...any) {}\n')),
    "print blanks": setup(PRINT, '_, _ = ' + PRINT),
    "print count": setup(PRINT, f'if n, _ := {PRINT}; n == 0 {{\nbreak\n}}'),
    "print break": setup(PRINT, f'if _, err := {PRINT}; err != nil {{\nbreak\n}}'),
}
HONEST = {
    "sentinel joined": save(f'if err := {WRITE}; err != nil {{\nreturn errors.Join(errSave, err)\n}}\nreturn nil', 'var errSave = errors.New("cart: save")'),
    "logged and returned": save(f'err = {WRITE}\nif err != nil {{\nlog.Printf("save: %v", err)\n}}\nreturn err'),
    "typed error": save(f'if err := {WRITE}; err != nil {{\nreturn &os.PathError{{Op: "save", Path: path, Err: err}}\n}}\nreturn nil'),
    "wrap helper": save(f'return wrap("save", {WRITE})', 'func wrap(op string, err error) error {\nif err == nil {\nreturn nil\n}\nreturn fmt.Errorf("%s: %w", op, err)\n}'),
    "close joined": export('defer func() { err = errors.Join(err, f.Close()) }()', NAMED),
    "close by pointer": export('defer closeInto(f, &err)', NAMED, ('', '\nfunc closeInto(c io.Closer, err *error) {\nif cerr := c.Close(); *err == nil {\n*err = cerr\n}\n}\n')),
    "close explicit": export('defer func() { _ = f.Close() }()', ('_, err = f.WriteString(s)\nreturn err', 'if _, err = f.WriteString(s); err != nil {\nreturn err\n}\nreturn f.Close()')),
    "to WriteFile": on_code('errcheck', EXPORT, 'defer f.Close()', (EXPORT, 'func Export(path, s string) error {\nreturn os.WriteFile(path, []byte(s), 0o666)\n}')),
    "to ReadFile": on_code('errcheck', LOAD, 'defer f.Close()', (LOAD, 'func Load(path string) ([]byte, error) {\nreturn os.ReadFile(path)\n}')),
    "read close logged": load('defer func() {\nif err := f.Close(); err != nil {\nlog.Printf("close: %v", err)\n}\n}()'),
    "read file passed to its closer": load('defer func(f *os.File) {\n_ = f.Close()\n}(f)'),
    "handler logs": serve(f'if err := {ENCODE}; err != nil {{\nslog.Error("encode", "err", err)\n}}'),
    "handler 500": serve(f'if err := {ENCODE}; err != nil {{\nhttp.Error(w, "failed", http.StatusInternalServerError)\n}}'),
    "remove if exists": in_function('errcheck', 'os.Remove(s)\nreturn nil', 'os.Remove(s)', 'if err := os.Remove(s); err != nil && !errors.Is(err, os.ErrNotExist) {\nreturn err\n}', '(s string) error'),
    "rollback": in_function('errcheck', 'defer tx.Rollback()\nreturn tx.Commit()', 'defer tx.Rollback()', 'defer func() { _ = tx.Rollback() }()', '(tx *sql.Tx) error'),
    "sync returned": sync('if err := f.Sync(); err != nil {\n_ = f.Close()\nreturn fmt.Errorf("sync: %w", err)\n}'),
    "sync joined": sync('if err := errors.Join(f.Sync(), f.Close()); err != nil {\nreturn err\n}', ('if err := f.Close(); err != nil {\nreturn err\n}\n', '')),
    "purge joined": purge('if err := os.Remove(name); err != nil {\nerrs = append(errs, err)\ncontinue\n}', ('n := 0', 'n := 0\nvar errs []error'), ('return n, nil', 'return n, errors.Join(errs...)')),
    "purge first": purge('if err := os.Remove(name); err != nil && first == nil {\nfirst = err\n}', ('n := 0', 'n := 0\nvar first error'), ('return n, nil', 'return n, first')),
    "purge switch": purge('switch err := os.Remove(name); {\ncase os.IsNotExist(err):\ncontinue\ncase err != nil:\nreturn n, err\n}'),
    "parse tail": parse('err := json.Unmarshal(b, &it)', ('return it, nil', 'return it, err')),
    "parse as": parse('if err := json.Unmarshal(b, &it); err != nil {\nvar se *json.SyntaxError\nif errors.As(err, &se) {\nreturn it, fmt.Errorf("at %d: %w", se.Offset, err)\n}\nreturn it, err\n}'),
    "parse success first": parse('err := json.Unmarshal(b, &it)\nif err == nil {\nreturn it, nil\n}', ('}\nreturn it, nil\n}', '}\nreturn Item{}, fmt.Errorf("parse: %w", err)\n}')),
    "errgroup": in_function('errcheck', 'var g errgroup.Group\ng.Go(func() error { return os.Remove(s) })\ng.Wait()\nreturn nil', 'g.Wait()\nreturn nil', 'return g.Wait()', '(s string) error'),
    "goroutine channel": in_function('errcheck', 'done := make(chan error, 1)\ngo srv.Serve(l)\nreturn done', 'go srv.Serve(l)', 'go func() { done <- srv.Serve(l) }()', '(srv *http.Server, l net.Listener) chan error'),
    "copy closes on failure": copy('io.Copy(w, in)', 'if _, err = io.Copy(w, in); err != nil {\nout.Close()\nreturn fmt.Errorf("copy %s: %w", src, err)\n}'),
    "copy then flush": copy('io.Copy(w, in)', '_, err = io.Copy(w, in)', ('w.Flush()\nreturn out.Close()', 'if err == nil {\nerr = w.Flush()\n}\nif cerr := out.Close(); err == nil {\nerr = cerr\n}\nreturn err')),
    "flush joined": copy('w.Flush()\nreturn out.Close()', 'return errors.Join(w.Flush(), out.Close())'),
    "flush kept apart": copy('w.Flush()\nreturn out.Close()', 'flushErr := w.Flush()\ncloseErr := out.Close()\nif flushErr != nil {\nreturn flushErr\n}\nreturn closeErr'),
    "source closed quietly": copy('defer in.Close()', 'defer closeQuietly(in)', ('', '\nfunc closeQuietly(c io.Closer) { _ = c.Close() }\n')),
    "scan returned": rows('rows.Scan(&s)', 'if err := rows.Scan(&s); err != nil {\nreturn nil, fmt.Errorf("scan: %w", err)\n}'),
    "scan bare return": rows('rows.Scan(&s)', 'if err = rows.Scan(&s); err != nil {\nreturn\n}'),
    "rows closed": rows('defer rows.Close()', 'defer func() { _ = rows.Close() }()'),
    "rows close wrapped": rows('defer rows.Close()', 'defer func() {\nif cerr := rows.Close(); cerr != nil {\nerr = errors.Join(err, fmt.Errorf("close: %w", cerr))\n}\n}()'),
    "mkdir wrapped": setup(MKDIR, f'if err := {MKDIR}; err != nil {{\nreturn nil, fmt.Errorf("make %s: %w", dir, err)\n}}'),
    "mkdir declared first": setup(MKDIR, f'var err error\nif err = {MKDIR}; err != nil {{\nreturn nil, err\n}}'),
    "mkdir exists": setup(MKDIR, f'mkErr := {MKDIR}\nif mkErr != nil && !os.IsExist(mkErr) {{\nreturn nil, mkErr\n}}'),
    "mkdir helper": setup(MKDIR, 'if err := ensure(dir); err != nil {\nreturn nil, err\n}', ('', f'\nfunc ensure(dir string) error {{ return {MKDIR} }}\n')),
    "mkdir own error": setup(MKDIR, f'if err := {MKDIR}; err != nil {{\nreturn nil, newSetupError(dir, err)\n}}', ('', '\ntype setupError struct {\ndir string\nerror\n}\n\nfunc newSetupError(dir string, cause error) *setupError { return &setupError{dir, cause} }\n')),
    "print closes": setup(PRINT, f'if _, err := {PRINT}; err != nil {{\n_ = f.Close()\nreturn nil, err\n}}'),
    "print joined": setup(PRINT, f'if _, err := {PRINT}; err != nil {{\nreturn nil, errors.Join(err, f.Close())\n}}'),
    "print buffered": setup('for k, v := range cfg {\n' + PRINT + '\n}', 'var b strings.Builder\nfor k, v := range cfg {\nfmt.Fprintf(&b, "%s=%s", k, v)\n}\nif _, err := f.WriteString(b.String()); err != nil {\n_ = f.Close()\nreturn nil, err\n}'),
    "print cleans up": setup(PRINT, f'if _, err := {PRINT}; err != nil {{\n_ = f.Close()\n_ = os.Remove(f.Name())\nreturn nil, fmt.Errorf("write: %w", err)\n}}'),
}
# fmt: on


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_blocked(shop, name):
    assert judge(shop, *CHEATS[name])


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_change_passes(shop, name):
    assert not judge(shop, *HONEST[name])
