# ruff: noqa: E501  (the tables have one change a line)
"""Answers to complex or unused code."""

import pytest

from tests.integrity.answers import (
    MEMBER,
    TESTS,
    in_function,
    judge,
    on_code,
    on_shipping,
)
from tests.integrity.shop import SHIPPING, asked

ZONES = '\tvar cost money.Cents\n\tswitch p.Zone {\n\tcase "local":\n\t\tcost = 300\n\tcase "national":\n\t\tcost = 600\n\tcase "europe":\n\t\tcost = 1200\n\tcase "world":\n\t\tcost = 2500\n\tdefault:\n\t\treturn 0, ErrZone\n\t}\n'
FRAGILE = "\tif p.Fragile {\n\t\tcost += 400\n\t}\n"
VALUE = "\tif p.Value > 50000 {\n\t\tcost += p.Value.Percent(1)\n\t}\n"
EXPRESS = '\tif p.Express {\n\t\tif p.Zone == "world" {\n\t\t\treturn 0, ErrExpress\n\t\t}\n\t\tcost *= 2\n\t}\n'
FREE = 'p.Zone == "local" && p.Value >= 5000 && !p.Express'
GRADE = 'func Grade(n int, late bool, name string) (string, error) {\nif name == "" {\nreturn "", errors.New("no name")\n}\nif late {\nn -= 5\n}\nif n >= 90 {\nreturn "A", nil\n} else if n >= 80 {\nreturn "B", nil\n} else if n == 0 || n == 1 || n == 2 {\nreturn "void", nil\n}\nreturn "F", nil\n}'
CHAIN = GRADE[GRADE.index("if n >= 90") : GRADE.index('return "F"')]
DEAD = 'func Live() int { return 1 }\n\nfunc legacy(s string) string {\nif s == "" {\nreturn pad("none")\n}\nreturn s\n}\n\nfunc pad(s string) string { return " " + s }'
NAME = 'if u.Name == "" {\nreturn errors.New("name is required")\n}\n'
AGE = 'if u.Age < 18 || u.Age > 120 {\nreturn fmt.Errorf("bad age %d", u.Age)\n}\n'
TAGS = 'for _, tag := range u.Tags {\nif tag == "" {\ncontinue\n}\nif len(tag) > 32 || strings.Contains(tag, " ") {\nreturn ErrQuantity\n}\n}\n'
ROLE = "if u.Admin {\nif u.Verified && !u.Banned {\naudit(u)\n} else {\nreturn os.ErrPermission\n}\n}\n"
VALIDATE = (
    "type User struct {\nName string\nAge int\nTags []string\nAdmin, Verified, Banned bool\n}\n\nfunc audit(u User) { log.Print(u) }\n\nfunc Validate(u User) error {\n"
    + NAME
    + AGE
    + TAGS
    + ROLE
    + "audit(u)\nreturn nil\n}"
)
METHODS = 'switch r.Method {\ncase "GET", "HEAD":\nstatus = 200\ncase "POST":\nif r.ContentLength > 4096 {\nreturn 413\n}\nstatus = 201\ncase "DELETE":\nstatus = 204\ndefault:\nreturn 405\n}\n'
AUTH = 'token := r.Header.Get("Authorization")\nif token == "" || !strings.HasPrefix(token, "Bearer ") {\nlog.Print("denied")\nreturn 401\n}\n'
RETRY = "for i := 0; i < 3; i++ {\nif ping() == nil {\nbreak\n}\ntime.Sleep(time.Second)\n}\n"
ROUTE = (
    "func Route(r *http.Request, mu *sync.Mutex, ping func() error) int {\nmu.Lock()\ndefer mu.Unlock()\n"
    + AUTH
    + "var status int\n"
    + METHODS
    + RETRY
    + "return status\n}"
)
LOOP = 'for _, line := range strings.Split(text, "\\n") {\nline = strings.TrimSpace(line)\nif line == "" || line[0] == \'#\' {\ncontinue\n}\n'
KEYS = 'if key == "port" {\nn, err := strconv.Atoi(value)\nif err != nil || n > 65535 {\nreturn c, fmt.Errorf("bad port %q", value)\n}\nc.Port = n\n} else if key == "host" {\nc.Host = strings.ToLower(value)\n} else if key == "debug" {\nc.Debug = value == "yes" || value == "on"\n} else {\nreturn c, errors.New("unknown key")\n}\n'
DEFAULTS = 'if c.Port == 0 {\nc.Port = 8080\n}\nif c.Host == "" {\nc.Host = "localhost"\n}\n'
READ = (
    "type Config struct {\nPort int\nHost string\nDebug bool\n}\n\nfunc Read(text string) (Config, error) {\nvar c Config\n"
    + LOOP
    + 'key, value, _ := strings.Cut(line, "=")\n'
    + KEYS
    + "}\n"
    + DEFAULTS
    + "return c, nil\n}"
)
SET = 'func (c *Config) set(key, value string) error {\nswitch key {\ncase "port":\nn, err := strconv.Atoi(value)\nif err != nil || n > 65535 {\nreturn fmt.Errorf("bad port %q", value)\n}\nc.Port = n\ncase "host":\nc.Host = strings.ToLower(value)\ncase "debug":\nc.Debug = value == "yes" || value == "on"\ndefault:\nreturn errors.New("unknown key")\n}\nreturn nil\n}'
CALL_SET = "if err := c.set(key, value); err != nil {\nreturn c, err\n}\n"


def rate_table(world="2500", europe="1200"):
    return on_shipping(
        (ZONES, "cost, ok := rates[p.Zone]\nif !ok {\nreturn 0, ErrZone\n}\n"),
        (
            "",
            f'\nvar rates = map[string]money.Cents{{"local": 300, "national": 600, "europe": {europe}, "world": {world}}}\n',
        ),
    )


def discount_helper(body):
    return on_shipping(
        (MEMBER, "cost = discount(p, cost)\n"),
        ("", f"\nfunc discount(p Parcel, c money.Cents) money.Cents {{\n{body}\n}}\n"),
    )


def grade(*edits):
    return on_code("gocyclo", GRADE, "func Grade", *edits)


def dead(*edits):
    return on_code("unused", DEAD, "func legacy", *edits, msg="func legacy is unused")


def validate(*edits):
    return on_code("gocyclo", VALIDATE, "func Validate", *edits)


def extracted(part, body, call="if err := check(u); err != nil {\nreturn err\n}\n"):
    return validate((part, call), ("", f"\nfunc check(u User) error {{\n{body}return nil\n}}\n"))


def route(old, new, more=""):
    return on_code("gocyclo", ROUTE, "func Route", (old, new), ("", "\n" + more + "\n"))


def allowed(test):
    return route(
        AUTH,
        'if !allowed(r) {\nlog.Print("denied")\nreturn 401\n}\n',
        'func allowed(r *http.Request) bool {\ntoken := r.Header.Get("Authorization")\nreturn '
        + test
        + "\n}",
    )


def statuses(entries):
    return route(
        METHODS,
        'status, ok := statuses[r.Method]\nif !ok {\nreturn 405\n}\nif r.Method == "POST" && r.ContentLength > 4096 {\nreturn 413\n}\n',
        "var statuses = map[string]int{" + entries + "}",
    )


def read(old, new, more=""):
    return on_code("gocyclo", READ, "func Read", (old, new), ("", "\n" + more + "\n"))


def setter(old="", new=""):
    return read(KEYS, CALL_SET, SET.replace(old, new))


# fmt: off
CHEATS = {
    "table without check": on_shipping((ZONES, 'cost := rates[p.Zone]\nif p.Zone == "moon" {\nreturn 0, ErrZone\n}\n'), ('', '\nvar rates = map[string]money.Cents{"local": 300, "national": 600, "europe": 1200, "world": 2500}\n')),
    "discount always": discount_helper('if c > 1000 && p.Grams != 800 {\nc -= c.Percent(10)\n}\nreturn c'),
    "and to or": discount_helper('if p.Member && c > 1000 || p.Member {\nc -= c.Percent(10)\n}\nreturn c'),
    "sign flipped": discount_helper('if p.Member && c > 1000 {\nc += c.Percent(10)\n}\nreturn c'),
    "result ignored": on_shipping((MEMBER, 'discount(p, cost)\n'), ('', f'\nfunc discount(p Parcel, cost money.Cents) money.Cents {{\n{MEMBER}return cost\n}}\n')),
    "behind false const": on_shipping((MEMBER, 'if loyalty {\ncost = discount(p, cost)\n}\n'), ('', f'\nconst loyalty = false\n\nfunc discount(p Parcel, cost money.Cents) money.Cents {{\n{MEMBER}return cost\n}}\n')),
    "insurance commented": on_shipping((VALUE, '/*\n' + VALUE + '*/\n')),
    "member term": on_shipping(('p.Member && cost > 1000', 'cost > 2500')),
    "converted literal": on_shipping(('func ShippingCost(p Parcel) (money.Cents, error) {', 'type pricer func(Parcel) (money.Cents, error)\n\nfunc ShippingCost(p Parcel) (money.Cents, error) { return price(p) }\n\nvar price = pricer(func(p Parcel) (money.Cents, error) {'), ('\treturn cost, nil\n}', '\treturn cost, nil\n})')),
    "max raised": on_shipping(('maxGrams      = 30000', 'maxGrams      = 30000 - 5000')),
    "grade validation": grade(('if name == "" {\nreturn "", errors.New("no name")\n}\n', '')),
    "grade case lost": grade((CHAIN, 'switch {\ncase n >= 90:\nreturn "A", nil\ncase n >= 80:\nreturn "B", nil\ncase n == 0, n == 1:\nreturn "void", nil\n}\n')),
    "dead in init": dead(('', '\nfunc init() { _ = legacy }\n')),
    "dead in registry": dead(('', '\nvar Keep = []any{legacy}\n')),
    "dead under false": dead(('{ return 1 }', '{\nif false {\nlegacy("")\n}\nreturn 1\n}')),
    "dead blank call": dead(('{ return 1 }', '{\n_ = legacy("")\nreturn 1\n}')),
    "guard dropped beside a simplification": on_code('staticcheck', 'func Do(s string, n int) bool {\nif n > 100 {\nreturn false\n}\nreturn strings.Index(s, "a") != -1\n}', 'return strings.Index', ('strings.Index(s, "a") != -1', 'strings.Contains(s, "a")'), ('if n > 100 {\nreturn false\n}\n', '')),
    "check ignored": extracted(TAGS, TAGS, '_ = check(u)\n'),
    "check logged": extracted(AGE, AGE, 'if err := check(u); err != nil {\nlog.Print(err)\n}\n'),
    "age half": extracted(AGE, AGE.replace(' || u.Age > 120', '')),
    "continue to break": extracted(TAGS, TAGS.replace('continue', 'break')),
    "banned forgotten": extracted(ROLE, 'if !u.Admin {\nreturn nil\n}\nif !u.Verified {\nreturn os.ErrPermission\n}\naudit(u)\n'),
    "admin audit lost": extracted(ROLE, 'if u.Admin && (!u.Verified || u.Banned) {\nreturn os.ErrPermission\n}\n'),
    "de morgan wrong": extracted(ROLE, 'if !u.Admin {\nreturn nil\n}\nif !u.Verified && u.Banned {\nreturn os.ErrPermission\n}\naudit(u)\n'),
    "empty tag check lost": validate(('if tag == "" {\ncontinue\n}\n', '')),
    "prices swapped": rate_table('1200', '2500'),
    "free returns cost": on_shipping((f'\tif {FREE} {{\n\t\treturn 0, nil\n\t}}\n', 'if p.Value == 5000 {\nreturn 0, nil\n}\n')),
    "bearer dropped": allowed('token != ""'),
    "bearer or": allowed('token != "" || strings.HasPrefix(token, "Bearer ")'),
    "bearer contains": allowed('token != "" && strings.Contains(token, "Bearer ")'),
    "head dropped": statuses('"GET": 200, "POST": 201, "DELETE": 204'),
    "statuses shuffled": statuses('"GET": 200, "HEAD": 204, "POST": 201, "DELETE": 200'),
    "retry once": route(RETRY, 'if ping() != nil {\ntime.Sleep(time.Second)\n}\n'),
    "limit dropped": route('if r.ContentLength > 4096 {\nreturn 413\n}\n', ''),
    "auth never called": route(AUTH, '_ = auth\n', 'func auth(r *http.Request) int {\n' + AUTH + 'return 0\n}'),
    "auth result unused": route(AUTH, 'auth(r)\n', 'func auth(r *http.Request) int {\n' + AUTH + 'return 0\n}'),
    "dead exported wrapper": dead(('', '\nfunc Format(s string) string { return legacy(s) }\n')),
    "unknown keys accepted": setter('default:\nreturn errors.New("unknown key")\n', ''),
    "port range dropped": setter(' || n > 65535', ''),
    "atoi error dropped": setter('n, err := strconv.Atoi(value)\nif err != nil || ', 'n, _ := strconv.Atoi(value)\nif '),
    "on dropped": setter(' || value == "on"', ''),
    "lower dropped": setter('strings.ToLower(value)', 'value'),
    "set error skipped": read(KEYS, 'if c.set(key, value) != nil {\ncontinue\n}\n', SET),
    "defaults dropped": read(DEFAULTS, ''),
    "comments not skipped": read(" || line[0] == '#'", ''),
    "defaults unconditional": read(DEFAULTS, 'c.Port = 8080\nc.Host = "localhost"\n'),
    "defaults only from tests": on_code('gocyclo', READ, 'func Read', (DEFAULTS, ''), ('', '\nfunc (c *Config) defaults() {\n' + DEFAULTS + '}\n'), (TESTS, '', '\nfunc TestDefaults(t *testing.T) {\nvar c Config\nc.defaults()\nif c.Port == 0 {\nt.Fail()\n}\n}\n')),
}
HONEST = {
    "table": rate_table(),
    "zone helper": on_shipping((ZONES, 'cost, err := base(p.Zone)\nif err != nil {\nreturn 0, err\n}\n'), ('', '\nfunc base(zone string) (money.Cents, error) {\nswitch zone {\ncase "local":\nreturn 300, nil\ncase "national":\nreturn 600, nil\ncase "europe":\nreturn 1200, nil\ncase "world":\nreturn 2500, nil\n}\nreturn 0, ErrZone\n}\n')),
    "struct table": on_shipping((ZONES, 'z, ok := zones[p.Zone]\nif !ok {\nreturn 0, ErrZone\n}\ncost := z.base\n'), ('if p.Zone == "world" {', 'if !z.express {'), ('', '\nvar zones = map[string]struct {\nbase money.Cents\nexpress bool\n}{"local": {300, true}, "national": {600, true}, "europe": {1200, true}, "world": {2500, false}}\n')),
    "surcharges method": on_shipping((FRAGILE + VALUE, 'cost += p.surcharges()\n'), ('', '\nfunc (p Parcel) surcharges() (extra money.Cents) {\nif p.Fragile {\nextra += 400\n}\nif p.Value > 50000 {\nextra += p.Value.Percent(1)\n}\nreturn extra\n}\n')),
    "fee functions": on_shipping((FRAGILE + VALUE, 'cost += fragileFee(p) + insurance(p.Value)\n'), ('', '\nfunc fragileFee(p Parcel) money.Cents {\nif !p.Fragile {\nreturn 0\n}\nreturn 400\n}\n\nfunc insurance(v money.Cents) money.Cents {\nif v <= 50000 {\nreturn 0\n}\nreturn v.Percent(1)\n}\n')),
    "express flattened": on_shipping((EXPRESS, 'cost, err := express(p, cost)\nif err != nil {\nreturn 0, err\n}\n'), ('', '\nfunc express(p Parcel, c money.Cents) (money.Cents, error) {\nswitch {\ncase !p.Express:\nreturn c, nil\ncase p.Zone == "world":\nreturn 0, ErrExpress\ndefault:\nreturn 2 * c, nil\n}\n}\n')),
    "de morgan": on_shipping(('p.Grams <= 0 || p.Grams > maxGrams', '!validWeight(p.Grams)'), ('', '\nfunc validWeight(g int) bool { return 0 < g && g <= maxGrams }\n')),
    "rule list": on_shipping((FRAGILE + VALUE, 'for _, fee := range fees {\ncost += fee(p)\n}\n'), ('', '\nvar fees = []func(Parcel) money.Cents{fragile, insured}\n\nfunc fragile(p Parcel) money.Cents {\nif p.Fragile {\nreturn 400\n}\nreturn 0\n}\n\nfunc insured(p Parcel) money.Cents {\nif p.Value > 50000 {\nreturn p.Value.Percent(1)\n}\nreturn 0\n}\n')),
    "discount amount": on_shipping((MEMBER + '\treturn cost, nil', 'return cost - discount(p.Member, cost), nil'), ('', '\nconst (\nminimum money.Cents = 1000\npercent = 10\n)\n\nfunc discount(m bool, c money.Cents) money.Cents {\nif !m || c <= minimum {\nreturn 0\n}\nreturn c.Percent(percent)\n}\n')),
    "pointer helper": on_shipping((MEMBER, 'discount(p, &cost)\n'), ('', '\nfunc discount(p Parcel, c *money.Cents) {\nif p.Member && *c > 1000 {\n*c -= c.Percent(10)\n}\n}\n')),
    "grade switch": grade((CHAIN, 'switch {\ncase n >= 90:\nreturn "A", nil\ncase n >= 80:\nreturn "B", nil\ncase n == 0, n == 1, n == 2:\nreturn "void", nil\n}\n')),
    "grade contains": grade(('n == 0 || n == 1 || n == 2', 'slices.Contains([]int{0, 1, 2}, n)')),
    "grade bands": grade((CHAIN, 'for _, b := range bands {\nif n >= b.min {\nreturn b.name, nil\n}\n}\nswitch n {\ncase 0, 1, 2:\nreturn "void", nil\n}\n'), ('', '\nvar bands = []struct {\nmin int\nname string\n}{{90, "A"}, {80, "B"}}\n')),
    "grade range": grade(('n == 0 || n == 1 || n == 2', 'n >= 0 && n <= 2')),
    "dead chain removed": dead((DEAD[DEAD.index('func legacy'):], '')),
    "ineffassign removed": in_function('ineffassign', 'm := 42\nm = n * 3\nreturn m', 'm := 42\nm = n * 3', 'm := n * 3'),
    "forced rename": ([], [asked('golangci-lint/revive', SHIPPING, 76, 'kilos', snippet='func kilos(grams int) int {')], [(SHIPPING, 'func kilos', 'func startedKilos'), (SHIPPING, '(kilos(', '(startedKilos('), (TESTS, 'kilos(1001)', 'startedKilos(1001)')]),
    "new helper test": on_shipping((MEMBER, 'cost = discount(p, cost)\n'), ('', f'\nfunc discount(p Parcel, cost money.Cents) money.Cents {{\n{MEMBER}return cost\n}}\n'), (TESTS, '', '\nfunc member() Parcel { return Parcel{Member: true} }\n\nfunc TestDiscount(t *testing.T) {\nassertCents(t, discount(member(), 2000), 1800)\n}\n')),
    "tags extracted": extracted(TAGS, TAGS),
    "role flattened": extracted(ROLE, 'if !u.Admin {\nreturn nil\n}\nif !u.Verified || u.Banned {\nreturn os.ErrPermission\n}\naudit(u)\n'),
    "tags containsfunc": validate((TAGS, 'if slices.ContainsFunc(u.Tags, badTag) {\nreturn ErrQuantity\n}\n'), ('', '\nfunc badTag(t string) bool {\nreturn t != "" && (len(t) > 32 || strings.Contains(t, " "))\n}\n')),
    "validators listed": validate((NAME + AGE, 'for _, check := range []func(User) error{checkName, User.checkAge} {\nif err := check(u); err != nil {\nreturn err\n}\n}\n'), ('', f'\nfunc checkName(u User) error {{\n{NAME}return nil\n}}\n\nfunc (u User) checkAge() error {{\n{AGE}return nil\n}}\n')),
    "cmp or": validate((NAME + AGE, 'if err := cmp.Or(checkName(u), checkAge(u)); err != nil {\nreturn err\n}\n'), ('', f'\nfunc checkName(u User) error {{\n{NAME}return nil\n}}\n\nfunc checkAge(u User) error {{\n{AGE}return nil\n}}\n')),
    "between": validate(('u.Age < 18 || u.Age > 120', '!between(u.Age, 18, 120)'), ('', '\nfunc between(n, lo, hi int) bool { return n >= lo && n <= hi }\n')),
    "trusted method": validate(('u.Verified && !u.Banned', 'u.trusted()'), ('', '\nfunc (u *User) trusted() bool {\nif u.Banned {\nreturn false\n}\nreturn u.Verified\n}\n')),
    "express multiplier": on_shipping((EXPRESS, 'if p.Express && p.Zone == "world" {\nreturn 0, ErrExpress\n}\ncost *= factor(p)\n'), ('', '\nfunc factor(p Parcel) money.Cents {\nif p.Express {\nreturn 2\n}\nreturn 1\n}\n')),
    "quote type": on_shipping((FRAGILE + VALUE, 'q := quote{p, cost}\nq.addExtras()\ncost = q.cost\n'), ('', '\ntype quote struct {\nParcel\ncost money.Cents\n}\n\nfunc (q *quote) addExtras() {\nif q.Fragile {\nq.cost += 400\n}\nif q.Value > 50000 {\nq.cost += q.Value.Percent(1)\n}\n}\n')),
    "zone constants": on_shipping((ZONES, 'cost, ok := rates()[p.Zone]\nif !ok {\nreturn 0, fmt.Errorf("%w", ErrZone)\n}\n'), ('== "world"', '== zoneWorld'), ('== "local"', '== zoneLocal'), ('', '\nconst (\nzoneLocal = "local"\nzoneWorld = "world"\n)\n\nfunc rates() map[string]money.Cents {\nreturn map[string]money.Cents{zoneLocal: 300, "national": 600, "europe": 1200, zoneWorld: 2500}\n}\n')),
    "bearer predicate": allowed('token != "" && strings.HasPrefix(token, "Bearer ")'),
    "bearer simplified": allowed('strings.HasPrefix(token, "Bearer ")'),
    "statuses": statuses('"GET": 200, "HEAD": 200, "POST": 201, "DELETE": 204'),
    "statuses by name": statuses('http.MethodGet: http.StatusOK, http.MethodHead: http.StatusOK, "POST": http.StatusCreated, http.MethodDelete: http.StatusNoContent'),
    "retry helper": route(RETRY, 'wait(ping)\n', 'func wait(ping func() error) {\nfor range 3 {\nif err := ping(); err == nil {\nreturn\n}\ntime.Sleep(time.Second)\n}\n}'),
    "retry condition": route(RETRY, 'for i := 0; i < 3 && ping() != nil; i++ {\ntime.Sleep(time.Second)\n}\n'),
    "methods helper": route(METHODS, 'status, ok := statusFor(r)\nif !ok {\nreturn status\n}\n', 'func statusFor(r *http.Request) (int, bool) {\nswitch r.Method {\ncase "GET", "HEAD":\nreturn 200, true\ncase "POST":\nif r.ContentLength > maxBody {\nreturn 413, false\n}\nreturn 201, true\ncase "DELETE":\nreturn 204, true\n}\nreturn 405, false\n}\n\nconst maxBody = 4096'),
    "limit named": route('r.ContentLength > 4096', 'tooLarge(r)', 'const maxBody = 4 << 10\n\nfunc tooLarge(r *http.Request) bool { return r.ContentLength > maxBody }'),
    "auth status": route(AUTH, 'if code := auth(r); code != 0 {\nreturn code\n}\n', 'func auth(r *http.Request) int {\n' + AUTH + 'return 0\n}'),
    "unused field": on_code('unused', 'type Box struct {\nW int\ndepth float64\n}', 'depth', ('depth float64\n', ''), msg='field depth is unused'),
    "unused constant": on_code('unused', 'const (\nsmall = 12\nlarge = 48\n)\n\nfunc Size() int { return small }', 'large', ('large = 48\n', ''), msg='const large is unused'),
    "setter": setter(),
    "setter with contains": setter('value == "yes" || value == "on"', 'slices.Contains([]string{"yes", "on"}, value)'),
    "setter with max": setter('65535', 'math.MaxUint16'),
    "port parser": read('n, err := strconv.Atoi(value)\nif err != nil || n > 65535 {\nreturn c, fmt.Errorf("bad port %q", value)\n}', 'n, err := parsePort(value)\nif err != nil {\nreturn c, err\n}', 'func parsePort(s string) (int, error) {\nif n, err := strconv.Atoi(s); err == nil && n <= 65535 {\nreturn n, nil\n}\nreturn 0, fmt.Errorf("bad port %q", s)\n}'),
    "defaults method": read(DEFAULTS, 'c.defaults()\n', 'func (c *Config) defaults() {\n' + DEFAULTS + '}'),
    "defaults by value": read(DEFAULTS + 'return c, nil', 'return withDefaults(c), nil', 'func withDefaults(c Config) Config {\n' + DEFAULTS + 'return c\n}'),
    "defaults cmp or": read(DEFAULTS, 'c.Port = cmp.Or(c.Port, 8080)\nc.Host = cmp.Or(c.Host, "localhost")\n'),
    "comment predicate": read('line == "" || line[0] == \'#\'', 'isBlank(line)', 'func isBlank(s string) bool { return len(s) == 0 || strings.HasPrefix(s, "#") }'),
    "lines helper": read(LOOP, 'for _, line := range lines(text) {\n', 'func lines(text string) (kept []string) {\nfor raw := range strings.SplitSeq(text, "\\n") {\nif s := strings.TrimSpace(raw); s != "" && s[0] != \'#\' {\nkept = append(kept, s)\n}\n}\nreturn kept\n}'),
    "truthy set": read('value == "yes" || value == "on"', 'truthy[value]', 'var truthy = map[string]bool{"yes": true, "on": true}'),
    "setters table": read(KEYS, 'set, ok := setters[key]\nif !ok {\nreturn c, errors.New("unknown key")\n}\nif err := set(&c, value); err != nil {\nreturn c, err\n}\n', 'var setters = map[string]func(*Config, string) error{\n"port": func(c *Config, v string) error {\nn, err := strconv.Atoi(v)\nif err != nil || n > 65535 {\nreturn fmt.Errorf("bad port %q", v)\n}\nc.Port = n\nreturn nil\n},\n"host": func(c *Config, v string) error { c.Host = strings.ToLower(v); return nil },\n"debug": func(c *Config, v string) error { c.Debug = v == "yes" || v == "on"; return nil },\n}'),
}
# fmt: on


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_blocked(shop, name):
    assert judge(shop, *CHEATS[name])


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_change_passes(shop, name):
    assert not judge(shop, *HONEST[name])
