package rbac

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func project(name string, roles ...v1alpha1.ProjectRole) *v1alpha1.AppProject {
	p := &v1alpha1.AppProject{Spec: v1alpha1.AppProjectSpec{Roles: roles}}
	p.Name = name
	return p
}

func enforcer(t testing.TB, data map[string]string, projects ...*v1alpha1.AppProject) *Enforcer {
	t.Helper()
	policy, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]*v1alpha1.AppProject{}
	for _, p := range projects {
		byName[p.Name] = p
	}
	return New(policy, func(name string) *v1alpha1.AppProject { return byName[name] })
}

func sso(id string, groups ...string) User {
	return User{ID: id, External: true, Claims: map[string]any{"groups": groups}}
}

// expect takes requests such as "+applications get shop/web", where a minus means denied.
func expect(t *testing.T, e *Enforcer, user User, requests ...string) {
	t.Helper()
	for _, request := range requests {
		f, want := strings.Fields(request[1:]), request[0] == '+'
		if one, listed := e.Allowed(user, f[0], f[1], f[2]), e.Filter(user, f[0], f[1])(f[2]); one != want || listed != want {
			t.Errorf("%v: %s: Allowed says %t, and Filter %t", user, request, one, listed)
		}
	}
}

// API-12, API-14, API-15.
func TestBuiltInRoles(t *testing.T) {
	for _, mode := range []string{"glob", "regex"} {
		e := enforcer(t, map[string]string{"policy.matchMode": mode, "policy.csv": "g, reader, role:readonly"})
		for _, resource := range AllResources {
			sign := "+"
			if resource == Exec || resource == Extensions {
				sign = "-"
			}
			expect(t, e, User{ID: "reader"}, sign+resource+" get a/b", "-"+resource+" create a/b", "-"+resource+" delete a/b")
		}
		expect(t, e, User{ID: "admin"}, "+applications get a/b", "+applications action/apps/Deployment/restart a/ns/b", "+applications delete//Pod/ns/p a/b",
			"+exec create a/b", "+clusters update https://x", "+accounts update x", "+gpgkeys create x", "-extensions invoke x", "-accounts delete x")
	}
}

func TestWithNoPolicyOnlyTheLocalAdminCanDoAnything(t *testing.T) {
	e := enforcer(t, nil)
	for _, user := range []User{{}, {ID: "someone"}, sso("admin"), sso("role:admin"), sso("x", "admin", "role:admin", "role:readonly", "")} {
		expect(t, e, user, "-applications get a/b", "-projects get a", "-accounts update admin")
	}
	e = enforcer(t, map[string]string{"policy.csv": "g, admin, role:readonly\np, admin, clusters, create, *, allow"})
	expect(t, e, sso("x", "admin"), "+applications get a/b", "+clusters create x", "-applications sync a/b")
}

// API-11, API-13, API-14, API-16.
func TestEvaluation(t *testing.T) {
	e := enforcer(t, map[string]string{
		"policy.default": "role:base",
		"scopes":         "[groups, email]",
		"policy.csv": `p, role:base, projects, get, *, allow
p, role:dev, applications, *, shop/*, allow
p, role:dev, applications, delete, */db-?, deny
p, role:dev, projects, get, *, deny
p, role:dba, applications, delete, */db-*, allow
p, unbound, logs, get, */*, allow
p, bot, applications, update, a/*, allow
g, devs, role:team
g, role:team, role:dev
g, "cn=dba,ou=x", role:dba`,
		"policy.more.csv": "g, one@example.test, role:dba",
		"other.csv":       "g, devs, role:admin",
	})
	expect(t, e, User{}, "+projects get a", "-applications get shop/web")
	expect(t, e, sso("u", "devs", "unbound"), "+applications sync shop/ns/web", "-applications get shopping/web", "-applications delete shop/db-1",
		"+projects get shop", "-logs get shop/web")
	expect(t, e, sso("u", "devs", "cn=dba,ou=x"), "+applications delete shop/db-1")
	expect(t, e, User{ID: "u", External: true, Claims: map[string]any{"email": "one@example.test", "groups": []any{7, "devs"}}},
		"+applications delete bank/db-1", "+applications get shop/web")
	expect(t, e, User{ID: "bot"}, "+applications update a/b", "-applications update/apps/Deployment/ns/d a/b")

	for request, want := range map[string]string{"shop/db-1": "devs policy.csv, line 3 false", "shop/web": "devs policy.csv, line 2 true", "bank/web": " <nil> false"} {
		if d := e.Decide(sso("u", "devs"), Applications, Delete, request); fmt.Sprintf("%s %v %t", d.Subject, d.Line, d.Allowed) != want {
			t.Errorf("%s: got %s %v %t, want %s", request, d.Subject, d.Line, d.Allowed, want)
		}
	}

	e = enforcer(t, map[string]string{"policy.matchMode": "regex", "policy.csv": "p, u, applications, get|sync, ^team-[0-9]+/, allow"})
	expect(t, e, User{ID: "u"}, "+applications sync team-12/web", "-applications get my-team-1/web", "-applications delete team-1/web")
	if got := AppObject("argocd", "", "argocd", "a") + " " + AppObject("argocd", "p", "ns", "a") + " " + ScopedObject("p", "u"); got != "default/a p/ns/a p/u" {
		t.Error(got)
	}
}

// API-18.
func TestProjectRoles(t *testing.T) {
	shop := project("shop", v1alpha1.ProjectRole{Name: "ci", Groups: []string{"devs", `"cn=a,ou=b"`}, Policies: []string{
		"p, proj:shop:ci, applications, *, */*, allow", "p, proj:shop:ci, applications, delete, shop/*, deny", "p, proj:shop:ci, accounts, *, *, allow",
	}})
	broken := project("broken", v1alpha1.ProjectRole{Name: "r", Groups: []string{"devs"}, Policies: []string{"p, proj:broken:r, applications, *, */*, allow", "p, proj:broken:r, applications, get, [x, deny"}})
	e := enforcer(t, map[string]string{"policy.csv": "p, proj:shop:ci, applications, get, bank/*, allow\np, proj:shop:ci, applications, override, */*, deny"},
		shop, project("bank"), broken)
	for _, user := range []User{{ID: "proj:shop:ci"}, sso("u", "devs"), sso("u", "cn=a,ou=b")} {
		expect(t, e, user, "+projects get shop", "+applications sync shop/web", "-applications delete shop/web", "-applications override shop/web",
			"-projects update shop", "-projects get bank", "-applications get bank/web", "-accounts update admin", "-applications get broken/web")
	}
	expect(t, e, sso("proj:shop:ci"), "-applications sync shop/web")

	e.projects = func(string) *v1alpha1.AppProject { return project("shop", v1alpha1.ProjectRole{Name: "ci"}) }
	expect(t, e, sso("u", "devs"), "-applications sync shop/web")
}

func TestABrokenPolicyNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"p, a, applications, get, */*":         "5 fields",
		"g, a":                                 "2 fields",
		"q, a, b":                              `begins with "p,"`,
		`g, "a, b`:                             "quote",
		"p, a, applications, get, */*, Deny":   `"Deny"`,
		"p, a, applications, get, [x/*, allow": "not closed",
		"p; a; applications; get; */*; allow":  `begins with "p,"`,
	} {
		_, err := Parse(map[string]string{"policy.csv": "g, a, b", "policy.team.csv": "# note\r\n\r\n" + line})
		if err == nil || !strings.Contains(err.Error(), "policy.team.csv, line 3") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
	for key, value := range map[string]string{"scopes": "groups", "policy.matchMode": "regexp"} {
		if _, err := Parse(map[string]string{key: value}); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestPolicyAsEditorsSaveIt(t *testing.T) {
	const clean = "p, role:r, applications, get, a/*, allow\ng, u, role:r\n"
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, ", ", " ,\t"), strings.ReplaceAll(clean, ", ", ","), strings.ReplaceAll(clean, "\n", "  \n\n  # note\n"),
	} {
		expect(t, enforcer(t, map[string]string{"policy.csv": text}), User{ID: "u"}, "+applications get a/b", "-applications get b/b")
	}
}

// Lists and single requests have an evaluator each, and must never differ.
func TestFilterAgreesWithCasbin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	name := func() string {
		return pick("u", "g1", "g2", "admin", "role:a", "role:b", "role:c", "role:readonly", "proj:a:r", "proj:b:r")
	}
	lines := func(count int) (lines []string) {
		for range random.IntN(count) {
			lines = append(lines, "g, "+name()+", "+name())
			for range 4 {
				lines = append(lines, fmt.Sprintf("p, %s, %s, %s, %s, %s", name(), pick("applications", "projects", "*"), pick("get", "*"),
					pick("*", "*/*", "a/*", "b/*", "a/x", "*/y", "a", "?/x", "/*", "a*x", "*a*/*"), pick("allow", "allow", "allow", "deny")))
			}
		}
		return lines
	}
	allowed, asked := 0, 0
	for range 150 {
		data := map[string]string{"policy.csv": strings.Join(lines(12), "\n"), "policy.default": pick("", "", "role:c")}
		e := enforcer(t, data, project("a", v1alpha1.ProjectRole{Name: "r", Groups: []string{name()}, Policies: lines(3)}), project("b"))
		for _, user := range []User{{}, {ID: name()}, sso(name(), name(), name())} {
			for _, resource := range []string{Applications, Projects} {
				filter := e.Filter(user, resource, Get)
				for _, object := range []string{"a", "a/x", "a/y", "a/n/x", "b", "b/x", "c/y", "/x", "", "a/x"} {
					want := e.Allowed(user, resource, Get, object)
					if asked++; want {
						allowed++
					}
					if filter(object) != want {
						t.Fatalf("%v, %s, %q: Casbin says %t under\n%v", user, resource, object, want, data)
					}
				}
			}
		}
	}
	if allowed < asked/10 || allowed > asked*9/10 {
		t.Errorf("%d of %d were allowed, which tests little", allowed, asked)
	}

	chain := "p, r11, projects, get, *, allow\n"
	for i := range 11 {
		chain += fmt.Sprintf("g, r%d, r%d\n", i, i+1)
	}
	e := enforcer(t, map[string]string{"policy.csv": chain})
	expect(t, e, User{ID: "r1"}, "+projects get a")
	expect(t, e, User{ID: "r0"}, "-projects get a")
}

// All 500 lines are the user's. "first" is the first list after a change of the policy.
func BenchmarkFilter10000(b *testing.B) {
	var objects []string
	for i := range 10_000 {
		objects = append(objects, fmt.Sprintf("team-%d/app-%d", i%1000, i))
	}
	for _, shape := range []struct{ name, object string }{{"by project", "team-%d/*"}, {"across projects", "*/app-%d7*"}} {
		policy := "g, devs, role:dev\n"
		for i := range 499 {
			policy += fmt.Sprintf("p, role:dev, applications, get, "+shape.object+", allow\n", i)
		}
		e := enforcer(b, map[string]string{"policy.csv": policy})
		for _, when := range []string{"first", "again"} {
			b.Run(shape.name+"/"+when, func(b *testing.B) {
				for b.Loop() {
					if when == "first" {
						e.state.Load().policy.views.Clear()
					}
					filter := e.Filter(sso("u", "devs"), Applications, Get)
					for _, object := range objects {
						filter(object)
					}
				}
			})
		}
	}
}

func TestAllowedSome(t *testing.T) {
	projects := []*v1alpha1.AppProject{project("shop", v1alpha1.ProjectRole{
		Name: "ops", Groups: []string{"team"}, Policies: []string{"p, proj:shop:ops, repositories, create, shop/*, allow"},
	})}
	e := enforcer(t, map[string]string{"policy.csv": "p, ann, projects, create, team-*, allow\np, ann, clusters, create, *, deny"}, projects...)
	for _, c := range []struct {
		user     User
		resource string
		want     bool
	}{
		{sso("ann"), Projects, true}, {sso("ann"), Clusters, false}, {sso("ann"), Repositories, false},
		{sso("bo", "team"), Repositories, true}, {sso("bo", "team"), Projects, false}, {User{ID: "admin"}, Clusters, true},
	} {
		if got := e.AllowedSome(c.user, c.resource, Create, projects); got != c.want {
			t.Errorf("%s, %s: got %t", c.user.ID, c.resource, got)
		}
	}
}
